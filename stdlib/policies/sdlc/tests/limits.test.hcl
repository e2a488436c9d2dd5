test "a locked gate cannot be loosened" {
  policy {
    override "gate" "pre_release" { mode = { major = "advisory" } }
  }

  expect { error = "Loosened lock" }
}

test "the builder cannot change the policy" {
  tier = "trivial"

  answer "step.implement" { files = { "conductor.hcl" = "" } }

  expect {
    error   = "outside the paths that it may write"
    waiting = { "step.implement" = "failed" }
  }
}

test "a change that touches a hard limit is lifted" {
  tier = "trivial"

  policy {
    intent {
      hard_limit "routes" {
        text  = "No unauthenticated routes"
        paths = ["routes/**"]
      }
    }
  }

  answer "step.implement" { files = { "routes/admin.go" = "" } }
  decision "step.implement" { action = "approve" }

  expect {
    tier   = "standard"
    status = "done"
    order  = ["step.implement", "step.project_setup", "gate.pre_release"]
  }
}

test "a broken hard limit blocks at an advisory gate" {
  tier = "minor"

  answer "gate.post_ciso" {
    findings = [{ severity = "low", type = "hard_limit", message = "It logs personal data" }]
  }

  expect { waiting = { post_ciso = "gate_blocked" } }
}
