# The weights add up to 1.25, so scores run from 1.25 to 5.
#
# The anchors are set against the tiers' bounds. An everyday bug fix (type 1,
# nothing above 2) scores at most 2.25, which is minor. Authentication, payments
# and data deletion (risk 4, intent_sensitivity 3 or more) score at least 2.5,
# which is standard.

signal "scope" {
  weight      = 0.30
  min         = 1
  max         = 4
  description = <<-EOT
    How much of the system must change. Tests and docs that go with the change do not count.
    1: one file, or the same mechanical edit in a few.
    2: several files in one module or component.
    3: several components or layers, such as interface, API and database together.
    4: several services, or a whole platform.
  EOT
}

signal "type" {
  weight      = 0.25
  min         = 1
  max         = 4
  description = <<-EOT
    The nature of the work.
    1: a bug fix, or a change of wording, style, a setting or documentation.
    2: a small addition to something that exists (a flag, a field, a helper), a local refactoring, or a routine upgrade.
    3: a new feature or integration in an existing codebase, or the redesign of a component.
    4: a new system from nothing, or a new architecture for an old one.
  EOT
}

signal "risk" {
  weight      = 0.25
  min         = 1
  max         = 4
  description = <<-EOT
    The harm done if the change is wrong.
    1: none to users: documentation, tests, developer tools, appearance.
    2: one feature misbehaves, it is noticed, and a revert undoes it. Most product code is here.
    3: an outage, a broken public interface, or wrong stored data that can be repaired.
    4: a breach, lost money or lost data. Any change to the behaviour of authentication, authorisation, cryptography, payments or data deletion is 4, however small.
  EOT
}

signal "ambiguity" {
  weight      = 0.20
  min         = 1
  max         = 4
  description = <<-EOT
    How much is left to decide after reading the task and the code.
    1: the exact change, or a reproduction with the expected result, is given.
    2: the goal is clear, and the project's conventions settle the details.
    3: the goal is clear, but behaviour that users will see has to be invented.
    4: the goal itself can be read in several ways.
  EOT
}

signal "intent_sensitivity" {
  weight      = 0.25
  min         = 1
  max         = 4
  description = <<-EOT
    How closely the task touches the project's objectives, trade-offs and hard limits.
    1: it touches none, or none is declared and it is ordinary work.
    2: it lies in an area that an objective names, and decides nothing about it.
    3: it bears directly on an objective or a trade-off. Any change to the behaviour of authentication, authorisation, cryptography, payments or data deletion is at least 3, even when no intent is declared.
    4: it could break a hard limit, or it makes a core security decision. A cosmetic change to a safety warning is here too.
  EOT
}

agent "classifier" {
  description = "Scores a task on the five signals."
  model       = "sonnet"
  prompt      = file("prompts/classifier.md")
  timeout     = "10m"
  requires    = [artifact.task]

  constraints        = ["Score the task; do not start it"]
  intent_constraints = ["Name the objective, trade-off or hard limit behind any intent_sensitivity above 1, or the sensitive area if none is declared"]
}
