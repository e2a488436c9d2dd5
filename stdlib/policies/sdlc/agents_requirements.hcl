# The agents that find out what is wanted and what is there.

agent "analyze_codebase" {
  description = "Finds the code that a small task concerns, and states what done means."
  model       = "sonnet"
  prompt      = file("prompts/analyze_codebase.md")
  timeout     = "20m"
  requires    = [artifact.task]
  produces    = [artifact.analysis]

  constraints = [
    "Cite only files that you opened",
    "Add nothing to what the task asks for",
  ]
  intent_constraints = ["List among the risks each hard limit and human-in-the-loop boundary that the task comes near"]
}

agent "project_setup" {
  description  = "Gives a repository the skeleton that it needs to build and run tests."
  model        = "sonnet"
  prompt       = file("prompts/project_setup.md")
  applies_when = "The repository, or a new component that the task calls for, has no manifest, no build or no way to run tests."
  requires     = [artifact.task]
  produces     = [artifact.project_skeleton]
  writes       = concat(["**", "!${var.docs_dir}/**"], [for path in var.protected_paths : "!${path}"])

  constraints = [
    "Write no feature code",
    "Do not replace or upgrade tools that work",
    "Install nothing outside the working tree",
  ]
  intent_constraints = ["Check the stack and each dependency against the hard limits and trade-offs, and say in your summary which ones decided the choice"]
}

agent "research" {
  description = "Turns the task into numbered, testable requirements."
  model       = "sonnet"
  prompt      = file("prompts/research.md")
  accepts     = [artifact.project_skeleton]
  requires    = [artifact.task]
  produces    = [artifact.brd]
  writes      = ["${var.docs_dir}/BRD.md"]

  constraints = [
    "Every requirement comes from the task, the intent, a threat, or a need without which one of those fails",
    "Never renumber, reuse or delete a requirement's id",
  ]
  intent_constraints = [
    "Settle open questions by the trade-offs, and name the one that you used",
    "Turn each hard limit that the task touches into an acceptance criterion",
    "List each decision that is reserved for a person under the BRD's open decisions",
  ]
}
