# The gates that judge the built change.

gate "verify" {
  description = "The project's tests pass, and the change adds no stub."
  mode        = { trivial = "blocking", minor = "blocking", standard = "blocking", major = "blocking" }

  check "tests" {
    run = repo.test
  }

  check "placeholders" {
    use    = "no_placeholders"
    except = var.placeholder_paths
  }
}

gate "post_implementation" {
  description = "The code is real, correct and no more than was asked for."
  mode        = { trivial = "skip", minor = "advisory", standard = "advisory", major = "blocking" }
  judge       = agent.qa_review
  panel       = tier.name == "major" ? panel.thorough : tier.name == "trivial" ? panel.quick : panel.standard

  # Everything but what the later steps write.
  covers = concat(
    ["**", "!${var.docs_dir}/**"],
    [for path in concat(var.user_doc_paths, var.delivery_paths, var.monitoring_paths) : "!${path}"],
  )

  criteria = [
    "The code does what this run's specs in ${var.docs_dir}/specs say, or the tracker's notes give a sound reason for departing from them",
    "The change holds no stub, placeholder, hard-coded result, swallowed error or note of work left to do, and every integration calls the real thing",
    "The tests that the tracker names for each requirement of this run assert its acceptance criteria",
    "New code is reached from the application's entry points",
    "Each critical or high finding in the security review, the code review and this run's reports in ${var.docs_dir}/reports is fixed in the code as it now stands, or is mistaken",
    "No test was deleted, skipped or weakened to get a pass, and the test command was not loosened",
    "The change holds nothing that the requirements do not call for",
  ]
}

gate "final_brd_verification" {
  description = "Every requirement is complete, with evidence."
  mode        = { trivial = "skip", minor = "skip", standard = "blocking", major = "blocking" }
  locked      = ["standard", "major"]

  check "requirements" {
    use    = "requirements_proven"
    dir    = var.docs_dir
    except = var.placeholder_paths
  }

  check "placeholders" {
    use    = "no_placeholders"
    except = var.placeholder_paths
  }
}

gate "post_pentest" {
  description = "The application was probed, and what was found is fixed."
  mode        = { trivial = "skip", minor = "skip", standard = "blocking", major = "blocking" }
  judge       = agent.critic
  covers      = ["${var.docs_dir}/reports/pentest.md"]

  criteria = [
    "Either this run wrote ${var.docs_dir}/reports/pentest.md, or the pentest was declared not applicable and the diff bears that out: it alters no handling of untrusted input and no access check",
    "The report probes each entry point that the run added or changed and each critical or high threat to them, or says what prevented it and examines the code instead",
    "Results come from requests or commands that are shown, made against the run's own application on loopback",
    "Each critical or high finding is fixed at its cause in the code as it now stands, with a regression test. The report need not record the fix",
  ]
}

gate "pre_release" {
  description = "The change is fit to merge."
  mode        = { trivial = "skip", minor = "skip", standard = "blocking", major = "blocking" }
  locked      = ["standard", "major"]
  judge       = agent.qa_review
  panel       = tier.name == "major" ? panel.thorough : tier.name == "trivial" ? panel.quick : panel.standard

  # Everything but what the later steps write.
  covers = concat(
    ["**", "!${var.docs_dir}/**"],
    [for path in concat(var.user_doc_paths, var.delivery_paths, var.monitoring_paths) : "!${path}"],
  )

  criteria = [
    "The change does what the task asked, from end to end. Documentation, CI and monitoring have later steps, and their absence is no finding here",
    "The tests that ${var.docs_dir}/BRD-tracker.json names for each requirement of this run assert its acceptance criteria. The engine has seen them pass, and cannot tell what they show",
    "No critical or high defect reported by an earlier gate, advisory ones included, by a review, or by this run's reports in ${var.docs_dir}/reports is still in the code",
    "The change holds no placeholder, debugging aid, secret or disabled check, and no test was weakened to get a pass",
    "Bad input and failing dependencies give clear errors, and leave data consistent",
    "Existing callers, settings and stored data still work, or a requirement allows the break and there is a migration",
    "Each performance target in the requirements was measured and met, or the report says why it cannot be measured here",
    "No added dependency has a known critical or high vulnerability that the code can reach, or a licence that the intent forbids; one that offers a choice of licences is forbidden if any one of them is, unless the intent says otherwise",
  ]
}

gate "completeness" {
  description = "The result works, in twelve domains."
  mode        = { trivial = "skip", minor = "advisory", standard = "blocking", major = "blocking" }
  locked      = ["standard", "major"]
  judge       = agent.completeness_validator
  covers      = ["**"]

  # One of the domains runs the tests.
  check "domains" {
    use = "completeness"
  }

  criteria = [
    "reach: every added function, route, page and command can be reached by a user, and the suite runs the new tests",
    "behaviour: every added or changed operation or command does what is documented, with good input and with bad",
    "documents: the commands, paths, ports and names in changed documentation, CI, deployment and monitoring files exist",
    "traceability: ${tier.name == "minor" ? "every acceptance criterion in the analysis is met" : "the code and tests that ${var.docs_dir}/BRD-tracker.json names do meet their requirements"}",
  ]
}
