# This tier writes no BRD, specs or threat model, so the gates that would judge
# those judge their nearest equivalents. Advisory gates name a fixer because a
# broken hard limit blocks them too, and a policy may make them blocking.

workflow "minor" {
  description = "Plan, build, review and test, leaving no documents behind."

  phase "setup" {
    step "analyze_codebase" {
      agent = agent.analyze_codebase
    }
  }

  phase "requirements" {
    gate "post_brd_extraction" {
      fix            = step.analyze_codebase
      max_fix_cycles = var.max_fix_cycles
      covers         = []

      criteria = [
        "The acceptance criteria in the analysis cover everything that the task asks for, and nothing more. This tier has no BRD",
        "Each criterion can be observed to pass or fail",
        "The criteria include the failure cases that matter, and the behaviour that must not change",
        "Where the task is unclear, the analysis states its assumption",
      ]
    }
  }

  phase "architecture" {
    step "plan" {
      agent = agent.builder
      mode  = "plan"
      from  = [step.analyze_codebase]
    }

    gate "post_architect" {
      fix            = step.plan
      max_fix_cycles = var.max_fix_cycles
      covers         = []

      criteria = [
        "The builder's plan meets every acceptance criterion in the analysis, and names a test for each or says why none can show it. This tier has no specs",
        "The files and functions that it names exist, or are marked as new",
        "It removes the cause of a fault, not the symptom, and allows for the callers of what it changes",
        "It follows the project's conventions, and does no more than the task needs",
      ]
    }
  }

  phase "implementation" {
    step "implement" {
      agent    = agent.builder
      mode     = "implement"
      from     = [step.plan]
      requires = [artifact.analysis, artifact.plan]
    }

    step "harden" {
      after  = [step.implement]
      writes = ["**/*.{py,js,mjs,cjs,jsx,ts,mts,cts,tsx}", "${var.docs_dir}/todo/*"]

      use "harden_fix" { specs = "${var.docs_dir}/todo" }
    }

    gate "hardening" {
      fix            = step.implement
      max_fix_cycles = var.max_fix_cycles
    }

    step "security_review" {
      agent    = agent.ciso
      from     = [step.implement]
      requires = [artifact.plan]
    }

    gate "post_ciso" {
      fix            = step.implement
      max_fix_cycles = var.max_fix_cycles
      covers         = ["**"]

      criteria = [
        "The security review considered each input, access check, secret and dependency that the diff touches. This tier has no threat model",
        "The diff holds no fault of the STRIDE or OWASP Top 10 kinds that the review missed",
        "Each critical or high finding of the review is fixed in the code as it now stands, or is mistaken",
      ]
    }

    gate "post_implementation" {
      fix            = step.implement
      max_fix_cycles = var.max_fix_cycles
      covers         = ["**"]

      criteria = [
        "The code meets every acceptance criterion in the analysis",
        "The change holds no stub, placeholder, hard-coded result, swallowed error or note of work left to do",
        "Changed behaviour has a test that would fail without the change, where the project can test it",
        "No test was deleted, skipped or weakened to get a pass, and the test command was not loosened",
        "The change holds nothing that the task does not call for, and leaves no documentation untrue",
      ]
    }
  }

  phase "verification" {
    gate "verify" {
      fix            = step.implement
      max_fix_cycles = var.max_fix_cycles
    }
  }

  phase "completeness" {
    gate "completeness" {
      fix            = step.implement
      max_fix_cycles = var.max_fix_cycles
    }
  }
}
