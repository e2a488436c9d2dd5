test "failing tests go to the builder" {
  tier      = ["trivial", "minor", "standard", "major"]
  variables = { brd_approval_tiers = [] }

  answer "check.tests" { verdict = "fail" }
  answer "check.tests" {}

  expect {
    status     = "done"
    order      = ["gate.verify", "step.implement", "gate.verify"]
    fix_cycles = { verify = 1 }
  }
}

test "tests that go on failing wait for a person" {
  tier = "trivial"

  answer "check.tests" { verdict = "fail" }

  expect {
    gates   = { verify = ["fail", "fail", "fail", "fail"] }
    waiting = { verify = "gate_blocked" }
  }
}

test "a dangerous call goes to the builder" {
  tier      = ["minor", "standard", "major"]
  variables = { brd_approval_tiers = [] }

  answer "check.scanners" { verdict = "fail" }
  answer "check.scanners" {}

  expect {
    status     = "done"
    fix_cycles = { hardening = 1 }
  }
}

test "the judges of a minor change only advise" {
  tier = "minor"

  answer "gate.post_brd_extraction" { verdict = "fail" }
  answer "gate.post_architect" { verdict = "fail" }
  answer "gate.post_ciso" { verdict = "fail" }
  answer "gate.post_implementation" { verdict = "fail" }
  answer "gate.completeness" { verdict = "fail" }

  expect {
    status = "done"
    gates = {
      post_brd_extraction = "fail"
      post_architect      = "fail"
      post_ciso           = "fail"
      post_implementation = "fail"
      completeness        = "fail"
    }
  }
}

test "the early judges of a standard change only advise" {
  tier = "standard"

  answer "gate.post_ciso" { verdict = "fail" }
  answer "gate.post_brd_extraction" { verdict = "fail" }
  answer "gate.post_architect" { verdict = "fail" }
  answer "gate.post_qa" { verdict = "fail" }
  answer "gate.post_implementation" { verdict = "fail" }

  expect {
    status = "done"
    gates = {
      post_ciso           = "fail"
      post_brd_extraction = "fail"
      post_architect      = "fail"
      post_qa             = "fail"
      post_implementation = "fail"
    }
  }
}

test "the early judges of a major change block" {
  tier      = "major"
  variables = { brd_approval_tiers = [] }

  answer "gate.post_ciso" { verdict = "fail" }
  answer "gate.post_ciso" {}
  answer "gate.post_brd_extraction" { verdict = "fail" }
  answer "gate.post_brd_extraction" {}
  answer "gate.post_architect" { verdict = "fail" }
  answer "gate.post_architect" {}
  answer "gate.post_qa" { verdict = "fail" }
  answer "gate.post_qa" {}
  answer "gate.post_implementation" { verdict = "fail" }
  answer "gate.post_implementation" {}

  expect {
    status     = "done"
    fix_cycles = { post_ciso = 1, post_brd_extraction = 1, post_architect = 1, post_qa = 1, post_implementation = 1 }
  }
}

test "requirements cannot be lost on the way" {
  tier      = ["standard", "major"]
  variables = { brd_approval_tiers = [] }

  answer "check.tracker" { verdict = "fail" }
  answer "check.tracker" {}
  answer "check.specs" { verdict = "fail" }
  answer "check.specs" {}
  answer "check.requirements" { verdict = "fail" }
  answer "check.requirements" {}

  expect {
    status     = "done"
    fix_cycles = { brd_extraction = 1, spec_coverage = 1, final_brd_verification = 1 }
  }
}

test "the last judges block" {
  tier      = ["standard", "major"]
  variables = { brd_approval_tiers = [] }

  answer "gate.post_pentest" { verdict = "fail" }
  answer "gate.post_pentest" {}
  answer "gate.pre_release" { verdict = "fail" }
  answer "gate.pre_release" {}
  answer "gate.completeness" { verdict = "fail" }
  answer "gate.completeness" {}

  expect {
    status     = "done"
    fix_cycles = { post_pentest = 1, pre_release = 1, completeness = 1 }
  }
}

test "a critical finding without a majority is for a person" {
  tier = "standard"

  answer "gate.pre_release.second" {
    findings = [{ severity = "critical", path = "api.go", message = "The token is never checked" }]
  }

  expect {
    waiting = { pre_release = "ruling" }
    not_run = ["step.doc_gen"]
  }
}
