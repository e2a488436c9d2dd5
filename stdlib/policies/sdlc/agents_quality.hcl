agent "qa" {
  description = "Writes the acceptance tests before the code exists."
  model       = "sonnet"
  prompt      = file("prompts/qa_design.md")
  accepts     = [artifact.architecture, artifact.specs, artifact.brd_tracker, artifact.api_contract, artifact.data_model]
  requires    = [artifact.brd, artifact.specs, artifact.brd_tracker]
  produces    = [artifact.test_plan, artifact.tests, artifact.brd_tracker]
  writes = concat(
    ["${var.docs_dir}/design/test-plan.md", "${var.docs_dir}/BRD-tracker.json"],
    var.test_paths,
    [for path in var.protected_paths : "!${path}"],
  )

  constraints = [
    "Every test asserts behaviour, and can fail",
    "Never delete, skip or weaken a test to get a pass",
    "Tests need no real credentials and no outside network",
  ]
  intent_constraints = [
    "Test each hard limit that the change touches, where a test can show it",
    "Test most deeply what the objectives and trade-offs put first",
  ]

  mode "audit" {
    description = "Runs the tests against the finished code, fills their gaps and names them in the tracker."
    prompt      = file("prompts/qa_audit.md")
    accepts     = [artifact.code, artifact.tests]
    requires    = [artifact.code, artifact.test_plan, artifact.brd_tracker]
    produces    = [artifact.qa_report, artifact.brd_tracker]

    # Test patterns match in any folder, so the folders of the steps that run
    # beside this one are taken out.
    writes = concat(
      ["${var.docs_dir}/reports/qa.md", "${var.docs_dir}/BRD-tracker.json"],
      var.test_paths,
      ["!${var.docs_dir}/reports/performance/**", "!${var.docs_dir}/reports/compliance/**"],
      [for path in var.protected_paths : "!${path}"],
    )
  }
}

agent "code_reviewer" {
  description = "Reviews a change for correctness and upkeep."
  model       = "sonnet"
  prompt      = file("prompts/code_reviewer.md")
  accepts     = [artifact.code, artifact.tests, artifact.security_review]
  requires    = [artifact.code, artifact.specs]
  produces    = [artifact.code_review]

  constraints = [
    "Every finding has a place, a failing case or a cost, and a remedy",
    "Report only what this change introduced or made worse",
  ]
  intent_constraints = ["Report a choice that goes against a trade-off as high and a breach of a hard limit as critical, naming it"]
}

agent "performance" {
  description  = "Measures the change under load."
  model        = "sonnet"
  prompt       = file("prompts/performance.md")
  applies_when = "A requirement or the intent sets a target for speed, memory or size, or the change alters a busy path or work that grows with the data."
  accepts      = [artifact.code, artifact.tests]
  requires     = [artifact.code, artifact.brd]
  produces     = [artifact.load_test]
  writes       = ["${var.docs_dir}/reports/performance/**"]

  constraints = [
    "Report only figures that you measured, each with its command",
    "Put load only on a copy that you started from this working tree, on loopback",
    "Stop every process that you started, by its id, and no others",
  ]
  intent_constraints = ["Take targets from the objectives and hard limits, and do not fault a cost that a trade-off accepts"]
}
