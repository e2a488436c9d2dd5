test "a typo is trivial, and meets no judge" {
  task = "Fix a typo in the README"

  expect {
    tier   = "trivial"
    status = "done"
    order  = ["step.analyze_codebase", "step.implement", "gate.verify"]
    gates  = { verify = "pass", hardening = "skip", pre_release = "skip" }
    calls  = 2
  }
}

test "a score on a tier's bound stays in that tier" {
  signals = { scope = 1, type = 1, risk = 2, ambiguity = 1, intent_sensitivity = 1 }

  expect { tier = "trivial" }
}

test "a contained change is planned, built and reviewed" {
  signals = { scope = 2, type = 2, risk = 2, ambiguity = 1, intent_sensitivity = 1 }

  expect {
    tier    = "minor"
    status  = "done"
    order   = ["step.plan", "gate.post_architect", "step.implement", "gate.post_implementation", "gate.verify", "gate.completeness"]
    not_run = ["step.research", "approval.brd"]
  }
}

test "a feature is built spec by spec, after its tests" {
  tier = "standard"

  answer "step.queue_specs" {
    outputs = { open_specs = [{ key = "store" }, { key = "api", after = ["store"] }] }
  }

  expect {
    status = "done"
    order = [
      "gate.brd_extraction", "step.architect", "step.test_design", "each.spec[store].step.build", "each.spec[api].step.build",
      "gate.verify", "gate.final_brd_verification", "gate.pre_release", "step.doc_gen", "step.devops", "gate.completeness",
    ]
    not_run = ["approval.brd", "step.implement"]
  }
}

test "a major task waits for a person before design" {
  answer "classifier" {
    outputs = { signals = { scope = 4, type = 4, risk = 3, ambiguity = 3, intent_sensitivity = 2 } }
  }

  expect {
    tier    = "major"
    waiting = { "approval.brd" = "approval" }
    not_run = ["step.architect"]
  }
}

test "a rejected BRD is rewritten and shown again" {
  tier = "major"

  decision "approval.brd" {
    action = "reject"
    note   = "Leave out the export"
  }
  decision "approval.brd" { action = "approve" }

  expect {
    status = "done"
    order  = ["approval.brd", "step.research", "gate.brd_extraction", "approval.brd", "step.architect"]
  }
}

test "a variable turns the approval off" {
  tier      = "major"
  variables = { brd_approval_tiers = [] }

  expect {
    status  = "done"
    not_run = ["approval.brd"]
  }
}
