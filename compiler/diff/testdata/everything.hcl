variable "rounds" { default = 3 }
variable "token" { default = "" }
variable "level" {
  default = 1
  validation {
    condition     = var.level < 3
    error_message = "Too high."
  }
}
locals { folder = "src" }

repo "app" {
  test      = "make test"
  container = ["docker", "run", "golang"]
  survey {
    domain "links" {}
  }
}
repo "web" {
  path = "../web"
  test = "npm test"
}
sandbox {}
lock {}

intent {
  objectives = ["Pass the audit"]
  trade_off "Security over speed" {}
  delegation_boundaries {
    human_in_loop "Pricing" {}
    human_in_loop "Schema" { paths = ["db/**"] }
  }
  hard_limit "routes" {
    text     = "No open routes"
    keywords = ["route", "endpoint"]
    paths    = ["routes/**"]
    check "auth" { run = "make auth" }
    check "secrets" { use = "no_placeholders" }
  }
  hard_limit "unchecked" { text = "No new network calls" }
}
hard_limits {
  lift_to = tier.large
  judge   = agent.critic
}
lifecycle { phases = ["design", "build"] }

signal "risk" {
  weight = 1
  min    = 1
  max    = 4
}
classifier {
  agent     = agent.critic
  otherwise = { risk = 2 }
  rule "docs" {
    reason  = "Only words"
    phrases = "typo"
    signals = { risk = 1 }
  }
  rule "auth" {
    reason  = "Access"
    phrases = "login, password"
    signals = { risk = 4 }
  }
  rule "money" {
    reason    = "Payments"
    weights   = "5: refund, charge\n-2: tooltip"
    threshold = 5
    signals   = { risk = 4 }
  }
}
shaper { agent = agent.critic }

notify "chat" { webhook_env = "CHAT" }
notify "mail" { command = "./mail.sh" }
hook "audit" {
  on      = ["task", "outbound"]
  command = "./audit.sh"
}

tier "small" {
  max_score = 2
  workflow  = workflow.main
  budget {}
}
tier "large" { workflow = workflow.main }

executor "default" {}
executor "other" { kind = "claude" }
executor "seat" { kind = "claude" }
executor "fake" {
  kind   = "scripted"
  script = "script.hcl"
}
model "own" {
  input  = 2
  output = 8
}

artifact "plan" { type = object({ parts = list(string), extra = list(string) }) }
artifact "notes" { path = ["docs/a.md", "docs/b.md"] }
artifact "code" {}

agent "planner" {
  model    = "opus"
  produces = [artifact.plan]
}
agent "builder" {
  model              = "opus"
  accepts            = [artifact.plan, artifact.notes]
  requires           = [artifact.plan]
  produces           = [artifact.code]
  writes             = ["${local.folder}/**"]
  constraints        = ["No stubs"]
  intent_constraints = ["Keep the limits"]
  mode "careful" {}
  mode "hasty" { constraints = [] }
}
agent "helper" {
  requires  = [artifact.plan]
  tools     = ["Read"]
  max_turns = 10
}
agent "critic" {
  prompt = "Judge it."
  model  = "opus"
}
agent "lenient" { prompt = "Let it pass." }

panel "pair" {
  member "first" {}
  member "second" { executor = executor.seat }
}
panel "alone" {
  member "first" {}
}

gate "review" {
  mode     = { small = "advisory", large = "blocking" }
  locked   = ["large"]
  judge    = agent.critic
  panel    = panel.pair
  criteria = ["It works", "It has tests"]
  covers   = ["**"]
  check "tests" { run = repo.test }
  check "stubs" { use = "no_placeholders" }
}

workflow "main" {
  phase "design" {
    step "plan" { agent = agent.planner }
  }
  phase "build" {
    step "build" {
      agent = agent.builder
      mode  = "careful"
    }
    step "look" { agent = agent.helper }
    step "follow" {
      agent = agent.builder
      from = [step.notes]
      writes = []
    }
    step "notes" {
      run      = "make notes"
      after    = [step.build]
      writes   = ["docs/**"]
      produces = [artifact.notes]
    }
    step "scan" {
      use "harden_fix" { specs = "todo" }
    }
    gate "review" {
      fix            = step.build
      max_fix_cycles = var.rounds
    }
    approval "ship" { message = "Go on?" }
    each "part" {
      items = step.plan.plan.parts
      result = "separate"
      step "part" { agent = agent.builder }
    }
  }
}

workflow "short" {
  phase "design" {
    step "plan" { agent = agent.planner }
  }
  phase "build" {
    gate "review" {}
  }
}
