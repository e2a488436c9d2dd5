# Judges are read-only, and do no step in any workflow.

agent "critic" {
  description = "Judges work against a gate's criteria."
  model       = "opus"
  prompt      = file("prompts/critic.md")
  timeout     = "30m"
  requires    = [artifact.task]

  constraints = [
    "An author's summary, report or status is a claim, not evidence",
    "Every finding says what is wrong, how you know, and what would put it right",
  ]
  intent_constraints = [
    "Check every hard limit at every gate, whatever its criteria",
    "Report a choice that goes against a trade-off as high, with the type trade_off",
    "Report a change that is reserved for a person, and that neither the task nor an approval allows, as high, with the type delegation",
  ]
}

agent "completeness_validator" {
  description = "Finds out whether the result works, in twelve domains."
  model       = "opus"
  prompt      = file("prompts/completeness_validator.md")
  requires    = [artifact.task]

  constraints = [
    "Never count as passed a domain that you did not check",
    "Run the application only on loopback, with throwaway data and no real credentials",
    "Stop every process that you started, by its id, and no others",
  ]
  intent_constraints = [
    "Check every hard limit against the final tree, documentation and deployment files included",
    "Report a change that is reserved for a person, and that neither the task nor an approval allows, as high, with the type delegation",
  ]
}

# Each member of a panel plays this judge.
agent "qa_review" {
  description = "An adversarial judge: it looks for the case that breaks the work."
  model       = "opus"
  prompt      = file("prompts/qa_review.md")
  requires    = [artifact.task]

  constraints = [
    "A critical or high finding comes with the input or sequence that shows it",
    "Run code only in this working tree and on loopback, and stop what you started",
  ]
  intent_constraints = [
    "Look for a way around every hard limit, whatever the gate's criteria",
    "Report a choice that goes against a trade-off as high, with the type trade_off",
    "Report a change that is reserved for a person, and that neither the task nor an approval allows, as high, with the type delegation",
  ]
}
