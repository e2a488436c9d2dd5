lifecycle {
  phases = [
    "setup", "requirements", "architecture", "implementation",
    "verification", "documentation", "deployment", "completeness",
  ]
}

# A subscription reports no dollars, so calls and time are capped as well.

tier "trivial" {
  description = "A quick fix or a cosmetic change: one builder, then the tests."
  max_score   = 1.5
  workflow    = workflow.trivial
  omit_phases = ["requirements", "architecture", "documentation", "deployment", "completeness"]

  budget {
    usd   = 5
    calls = 12
    time  = "2h"
  }
}

tier "minor" {
  description = "A contained change: planned, built and reviewed. The tests block and the judges advise."
  max_score   = 2.3
  workflow    = workflow.minor
  omit_phases = ["documentation", "deployment"]

  budget {
    usd   = 20
    calls = 30
    time  = "4h"
  }
}

tier "standard" {
  description = "A feature or a sensitive change: the whole lifecycle, blocking on requirements, security and release."
  max_score   = 3.2
  workflow    = workflow.full

  budget {
    usd   = 75
    calls = 80
    time  = "12h"
  }
}

tier "major" {
  description = "A new system or a critical change: the whole lifecycle, with every gate blocking."
  workflow    = workflow.full

  budget {
    usd   = 150
    calls = 140
    time  = "24h"
  }
}

hard_limits {
  lift_to = tier.standard
  judge   = agent.critic
}
