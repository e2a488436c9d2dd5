# Once there is code, the builder comes first in every `fix` list, so it gets
# failed checks and findings with no path. It cannot write the other agents'
# documents, so findings about those fall through to their authors.

workflow "full" {
  description = "The whole lifecycle, for the standard and major tiers."

  phase "setup" {
    step "project_setup" {
      agent             = agent.project_setup
      proposes_commands = true
    }
  }

  phase "requirements" {
    step "research" {
      agent = agent.research
      from  = [step.project_setup]
    }

    step "security_requirements" {
      agent = agent.ciso
      mode  = "requirements"
      from  = [step.research]
    }

    gate "post_ciso" {
      fix            = step.security_requirements
      max_fix_cycles = var.max_fix_cycles
    }

    step "extract_requirements" {
      writes   = ["${var.docs_dir}/BRD-tracker.json"]
      produces = [artifact.brd_tracker]

      use "track_requirements" { dir = var.docs_dir }
    }

    gate "brd_extraction" {
      fix            = step.research
      max_fix_cycles = var.max_fix_cycles
    }

    gate "post_brd_extraction" {
      fix            = step.research
      max_fix_cycles = var.max_fix_cycles
    }

    approval "brd" {
      message = "Design and build the requirements in ${var.docs_dir}/BRD.md? Read its assumptions and open decisions first. Edit it, or reject with a note, to have them changed."
      tiers   = var.brd_approval_tiers
      fix     = step.research
    }

    # A person may have edited the BRD.
    step "settle_requirements" {
      writes   = ["${var.docs_dir}/BRD-tracker.json"]
      produces = [artifact.brd_tracker]

      use "track_requirements" { dir = var.docs_dir }
    }
  }

  phase "architecture" {
    step "architect" {
      agent = agent.architect
      from  = [step.settle_requirements]
    }

    step "api_design" {
      agent = agent.api_design
      from  = [step.settle_requirements]
    }

    step "database" {
      agent = agent.database
      from  = [step.settle_requirements]
    }

    gate "spec_coverage" {
      fix            = [step.architect, step.research]
      max_fix_cycles = var.max_fix_cycles
    }

    # As a command below that gate, it brings the gate back after any fix to a spec.
    step "link_specs" {
      writes   = ["${var.docs_dir}/BRD-tracker.json"]
      produces = [artifact.brd_tracker]

      use "track_requirements" { dir = var.docs_dir }
    }

    gate "post_architect" {
      fix            = [step.architect, step.api_design, step.database]
      max_fix_cycles = var.max_fix_cycles
    }

    step "test_design" {
      agent = agent.qa
      from  = [step.architect, step.api_design, step.database]
    }

    gate "post_qa" {
      fix            = step.test_design
      max_fix_cycles = var.max_fix_cycles
    }
  }

  phase "implementation" {
    step "queue_specs" {
      writes   = ["${var.docs_dir}/BRD-tracker.json"]
      produces = [artifact.open_specs]

      use "track_requirements" { dir = var.docs_dir }
    }

    # One after another, since side by side they would conflict. No suite runs here:
    # the tests of later specs are already written, and fail.
    each "spec" {
      items      = step.queue_specs.open_specs
      key        = each.value.key
      title      = each.value.title
      depends_on = each.value.after
      fix        = step.architect

      step "start" {
        writes = ["${var.docs_dir}/BRD-tracker.json"]

        use "track_requirements" {
          dir  = var.docs_dir
          spec = each.value.spec
        }
      }

      step "build" {
        agent   = agent.builder
        mode    = "spec"
        from    = [step.architect, step.api_design, step.database, step.test_design]
        after   = [step.start]
        timeout = "90m"
      }

      step "record" {
        after  = [step.build]
        writes = ["${var.docs_dir}/BRD-tracker.json"]

        use "track_requirements" {
          dir  = var.docs_dir
          spec = each.value.spec
        }
      }
    }

    # It takes the findings of the gates below, and is not called if there are none.
    step "implement" {
      agent    = agent.builder
      mode     = "mend"
      fix_only = true
      from     = [step.architect, step.api_design, step.database, step.test_design]
      timeout  = "90m"
    }

    step "harden" {
      after  = [step.implement]
      writes = ["**/*.{py,js,mjs,cjs,jsx,ts,mts,cts,tsx}", "${var.docs_dir}/todo/*"]

      use "harden_fix" { specs = "${var.docs_dir}/todo" }
    }

    # Before the reviews, so that five agents are not paid to read broken code.
    gate "verify" {
      fix            = step.implement
      max_fix_cycles = var.max_fix_cycles
    }

    gate "hardening" {
      fix            = step.implement
      max_fix_cycles = var.max_fix_cycles
    }

    step "security_review" {
      agent    = agent.ciso
      from     = [step.implement]
      requires = [artifact.threat_model]
    }

    step "code_review" {
      agent = agent.code_reviewer
      from  = [step.implement, step.security_review]
    }

    step "test_audit" {
      agent = agent.qa
      mode  = "audit"
      from  = [step.implement]
      after = [step.security_review]
    }

    step "performance" {
      agent = agent.performance
      from  = [step.implement]
      after = [step.security_review]
    }

    step "compliance" {
      agent = agent.compliance
      from  = [step.implement]
      after = [step.security_review]
    }

    gate "post_implementation" {
      fix            = [step.implement, step.test_audit, step.performance, step.compliance]
      max_fix_cycles = var.max_fix_cycles
    }
  }

  phase "verification" {
    step "trace_requirements" {
      writes   = ["${var.docs_dir}/BRD-tracker.json"]
      produces = [artifact.brd_tracker]

      use "track_requirements" {
        dir       = var.docs_dir
        run_tests = true
        except    = var.placeholder_paths
      }
    }

    gate "final_brd_verification" {
      fix            = [step.implement, step.architect, step.research]
      max_fix_cycles = var.max_fix_cycles
    }

    step "pentest" {
      agent = agent.pentest_coordinator
      from  = [step.implement, step.security_review, step.api_design]
    }

    gate "post_pentest" {
      fix            = [step.implement, step.pentest]
      max_fix_cycles = var.max_fix_cycles
    }

    gate "pre_release" {
      fix            = [step.implement, step.test_audit, step.performance, step.compliance, step.pentest]
      max_fix_cycles = var.max_fix_cycles
    }
  }

  phase "documentation" {
    step "doc_gen" {
      agent = agent.doc_gen
      from  = [step.implement]
    }

    step "api_docs" {
      agent = agent.api_docs
      from  = [step.doc_gen, step.api_design]
    }
  }

  phase "deployment" {
    step "devops" {
      agent = agent.devops
      from  = [step.implement, step.database]
    }

    step "observability" {
      agent = agent.observability
      from  = [step.devops, step.performance]
    }
  }

  phase "completeness" {
    # api_docs comes last because its paths may take in the other guides.
    gate "completeness" {
      fix = [
        step.implement, step.test_audit, step.performance, step.compliance, step.pentest,
        step.devops, step.observability, step.api_docs,
      ]
      max_fix_cycles = var.max_fix_cycles
    }
  }
}
