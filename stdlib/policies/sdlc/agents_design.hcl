# The three designers run side by side, so each has files of its own.

agent "architect" {
  description = "Designs the change, and writes a spec for every requirement."
  model       = "opus"
  prompt      = file("prompts/architect.md")
  accepts     = [artifact.brd, artifact.brd_tracker, artifact.threat_model]
  requires    = [artifact.brd, artifact.brd_tracker, artifact.threat_model]
  produces    = [artifact.architecture, artifact.specs]
  writes      = ["${var.docs_dir}/design/architecture.md", "${var.docs_dir}/specs/**"]

  constraints = [
    "Every open requirement has a spec, and every spec serves a requirement",
    "Leave the specs of complete requirements as they are",
  ]
  intent_constraints = [
    "Record with each decision the objective or trade-off that settled it",
    "Design nothing that breaks a hard limit",
    "Avoid a choice that is reserved for a person unless the task or the BRD makes it; if it cannot be avoided, mark it as an open decision",
  ]
}

agent "api_design" {
  description  = "Fixes the contract of the interfaces that other programs call."
  model        = "sonnet"
  prompt       = file("prompts/api_design.md")
  applies_when = "The open requirements add or change an interface that other programs depend on: HTTP, RPC, GraphQL, events, or a library's public API."
  accepts      = [artifact.brd, artifact.brd_tracker, artifact.threat_model]
  requires     = [artifact.brd, artifact.brd_tracker, artifact.threat_model]
  produces     = [artifact.api_contract]
  writes       = ["${var.docs_dir}/design/api.md"]

  constraints = [
    "Every operation serves a requirement",
    "Break no existing caller unless a requirement says to",
  ]
  intent_constraints = [
    "Check each operation's access rule against the hard limits",
    "Name the trade-off behind each contested choice, and mark a choice that is reserved for a person as an open decision",
  ]
}

agent "database" {
  description  = "Designs stored data and its migration."
  model        = "sonnet"
  prompt       = file("prompts/database.md")
  applies_when = "The open requirements add or change the structure of stored data, or need new queries over it."
  accepts      = [artifact.brd, artifact.brd_tracker, artifact.threat_model]
  requires     = [artifact.brd, artifact.brd_tracker, artifact.threat_model]
  produces     = [artifact.data_model]
  writes       = ["${var.docs_dir}/design/database.md"]

  constraints = [
    "Connect to no database but a throwaway one that you started",
    "Lose no existing data unless a requirement says to",
  ]
  intent_constraints = [
    "Check what is stored, and for how long, against the hard limits",
    "Name the trade-off behind each contested choice, and mark a choice that is reserved for a person as an open decision",
  ]
}
