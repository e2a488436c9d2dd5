lifecycle {
  phases = ["design", "build"] # the one legal order
}

signal "scope" { weight = 0.5 }
signal "risk" { weight = 0.5 }

tier "small" {
  max_score = 2
  workflow  = workflow.main
}

tier "large" { # the top tier has no max_score
  workflow = workflow.main
}

# Agents that name no executor use this one.
executor "default" {
  kind    = "command" # or claude, codex, gemini, acp, scripted
  command = ["./agent.sh"]
}

artifact "plan" { # a typed value; the type becomes the JSON Schema of the agent's answer
  type = object({ steps = list(string), risky = bool })
}

artifact "code" {} # the change itself; with `path`, files that must exist

agent "planner" {
  prompt   = "Plan the task."
  requires = [artifact.task] # built in, present from the start
  produces = [artifact.plan]
}

agent "builder" {
  prompt      = "Carry out the plan."
  accepts     = [artifact.plan]
  requires    = [artifact.plan]
  produces    = [artifact.code]
  writes      = ["src/**"] # without `writes`, an agent or step is read-only
  constraints = ["No stubs"]
}

agent "critic" {
  prompt = "Judge the change against the task."
}

gate "review" {
  mode  = { small = "advisory", large = "blocking" } # or "skip"; every tier must be named
  judge = agent.critic                               # optional, as are checks; one of the two is needed

  check "tests" {
    run = "go test ./..."
  }
}

workflow "main" {
  phase "design" {
    step "plan" {
      agent = agent.planner
    }
  }

  phase "build" {
    step "implement" {
      agent = agent.builder
      from  = [step.plan] # a typed handoff
      model = step.plan.plan.risky ? "opus" : "sonnet"
    }

    step "vet" {
      run   = ["go", "vet", "./..."] # a list is argv, a string goes to the shell
      after = [step.implement]       # order only
    }

    gate "review" {
      fix            = step.implement # who gets the findings
      max_fix_cycles = 3
    }

    approval "ship" {
      message = "Open the pull request?"
    }
  }
}
