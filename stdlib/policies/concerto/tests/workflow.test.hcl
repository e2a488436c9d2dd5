answer "step.split" {
  outputs = {
    subtasks = [
      { id = "store", own_criteria = ["A session is kept"] },
      { id = "login", own_criteria = ["A user signs in"], blocked_by = ["store"] },
    ]
  }
}

test "a sub-task starts once its blocker has passed review" {
  expect {
    status = "done"
    order  = ["gate.split", "each.task[store].step.implement", "each.task[store].gate.review", "each.task[login].step.classify"]
    gates  = { "gate.split" = "pass", review = "pass" }
    calls  = 7
  }
}

test "difficulty chooses the model, and doubt the stronger one" {
  answer "each.task[store].step.classify" { outputs = { difficulty = { level = "trivial" } } }
  answer "each.task[login].step.classify" { outputs = { difficulty = { level = "unheard of" } } }

  expect {
    models = { "each.task[store].step.implement" = "sonnet", "each.task[login].step.implement" = "opus" }
  }
}

test "a lost criterion goes back to the splitter" {
  answer "step.split" { outputs = { subtasks = [{ id = "store" }] } }
  answer "step.split" { outputs = { subtasks = [{ id = "store" }, { id = "login" }] } }

  answer "check.all_assigned" { verdict = "fail" }
  answer "check.all_assigned" {}

  expect {
    status     = "done"
    fix_cycles = { "gate.split" = 1 }
  }
}

test "a cycle among sub-tasks builds nothing" {
  answer "step.split" {
    outputs = { subtasks = [{ id = "a", blocked_by = ["b"] }, { id = "b", blocked_by = ["a"] }] }
  }

  expect {
    waiting = { "each.task" = "invalid_items" }
    not_run = ["step.implement"]
  }
}

test "a failed check keeps the reviewer away until it is fixed" {
  answer "each.task[login].gate.review.check.fails_on_base" { verdict = "fail" }
  answer "each.task[login].gate.review.check.fails_on_base" {}

  expect {
    status     = "done"
    fix_cycles = { "each.task[store].gate.review" = 0, "each.task[login].gate.review" = 1 }
    calls      = 8
  }
}

test "a sub-task that cannot pass review holds up what it blocks" {
  variables = { max_fix_cycles = 1 }

  answer "gate.review" { verdict = "fail" }

  expect {
    gates   = { "each.task[store].gate.review" = ["fail", "fail"], "each.task[login].gate.review" = "not_reached" }
    waiting = { "each.task[store].gate.review" = "gate_blocked" }
  }
}
