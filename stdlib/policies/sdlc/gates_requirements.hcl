# The gates that stand before any code is written. Each covers only files that
# no later step rewrites, and its criteria still hold once the code exists,
# because a change to those files brings its judge back before delivery.

gate "post_ciso" {
  description = "The threats are known and answered."
  mode        = { trivial = "skip", minor = "advisory", standard = "advisory", major = "blocking" }
  judge       = agent.critic
  covers      = ["${var.docs_dir}/design/threat-model.md"]

  criteria = [
    "${var.docs_dir}/design/threat-model.md names the assets, entry points and trust boundaries that this task adds or changes, and they match the repository",
    "Each such boundary is examined for all six STRIDE categories; a task that changes no boundary says so, with a reason that is true",
    "Each OWASP Top 10 category that can apply to this kind of software is addressed",
    "Every critical or high threat is answered by a requirement in ${var.docs_dir}/BRD.md with testable acceptance criteria, or by an existing control cited by path",
    "Secrets and personal data that the task handles have rules for storage, access and logging",
  ]
}

gate "brd_extraction" {
  description = "The tracker holds every requirement of the BRD."
  mode        = { trivial = "skip", minor = "skip", standard = "blocking", major = "blocking" }
  locked      = ["standard", "major"]

  check "brd" {
    use = "brd_sound"
    dir = var.docs_dir
  }

  # After an edit by hand the tracker lags until the next step that rewrites it, and
  # final_brd_verification compares the two again.
  check "tracker" {
    use  = "brd_tracked"
    dir  = var.docs_dir
    once = true
  }
}

gate "post_brd_extraction" {
  description = "The requirements are the right ones, and can be tested."
  mode        = { trivial = "skip", minor = "advisory", standard = "advisory", major = "blocking" }
  judge       = agent.critic
  covers      = ["${var.docs_dir}/BRD.md"]

  criteria = [
    "Everything that the task asks for is a requirement in ${var.docs_dir}/BRD.md: go through the task sentence by sentence",
    "Every new requirement follows from the task, the intent or a threat; none is an invented feature",
    "Every new requirement states one need, with acceptance criteria that an automated test in this repository can show",
    "Bad input, failure and refused access are covered wherever they can occur",
    "No requirement contradicts another, old or new",
    "Assumptions, exclusions and open decisions are written down",
  ]
}

gate "spec_coverage" {
  description = "Every open requirement has a spec that the builder can take in."
  mode        = { trivial = "skip", minor = "skip", standard = "blocking", major = "blocking" }
  locked      = ["standard", "major"]

  # A judge's findings may have had the BRD rewritten since brd_extraction.
  check "brd" {
    use = "brd_sound"
    dir = var.docs_dir
  }

  check "specs" {
    use    = "specs_cover"
    dir    = var.docs_dir
    reader = "builder"
  }
}

gate "post_architect" {
  description = "The design covers every requirement, and can be built."
  mode        = { trivial = "skip", minor = "advisory", standard = "advisory", major = "blocking" }
  judge       = agent.critic
  covers = [
    "${var.docs_dir}/specs/**",
    "${var.docs_dir}/design/architecture.md",
    "${var.docs_dir}/design/api.md",
    "${var.docs_dir}/design/database.md",
  ]

  criteria = [
    "For every open requirement in ${var.docs_dir}/BRD-tracker.json, the spec in its todo_file, with any more_specs, addresses all of its acceptance criteria",
    "Every new spec names its files, interfaces and error handling exactly enough to write tests from, and depends on each spec whose code it needs",
    "The specs and the architecture, API and database designs in ${var.docs_dir}/design, which were written side by side, agree on names, types and behaviour",
    "Where the API or database design was declared not applicable, the requirements bear that out",
    "The design has a place for each control that the threat model calls for",
    "The design fits the existing code, and adds no component or dependency that no requirement needs",
    "A change to stored data or a public interface has a migration or keeps compatibility",
  ]
}

gate "post_qa" {
  description = "The tests would show whether the requirements are met."
  mode        = { trivial = "skip", minor = "skip", standard = "advisory", major = "blocking" }
  judge       = agent.critic
  covers      = ["${var.docs_dir}/design/test-plan.md"]

  # The tests are written ahead of the code, so a limit's own tests may fail here by design.
  limit_checks = false

  criteria = [
    "${var.docs_dir}/design/test-plan.md maps every acceptance criterion of this run to a test that exists, and each open requirement's entry in ${var.docs_dir}/BRD-tracker.json names those tests",
    "Each new test asserts an outcome that a wrong implementation would miss; none is empty, skipped, or a test of its own mock",
    "Failure paths, boundaries and the security requirements are tested as well as success",
    "The tests use the interfaces in the specs, and lie where the project's test command finds them. Failing or not compiling because the code is not yet written is expected",
    "No test depends on real credentials, an outside network, sleeping or the order of tests",
    "No existing test was removed or weakened, unless a requirement changes what it checks",
  ]
}
