# The phrases and weights are in text files, which cost nothing to parse.

classifier {
  agent = agent.classifier

  # Doubt about harm goes up: a task that no rule knows is standard.
  otherwise = { scope = 1.5, type = 2, risk = 3, ambiguity = 2, intent_sensitivity = 1 }

  rule "behaviour" {
    reason  = "More than appearance is at stake"
    phrases = file("phrases/behaviour.txt")
    except  = file("phrases/behaviour_except.txt")
  }
  rule "cosmetic" {
    reason  = "A change of wording or appearance"
    phrases = file("phrases/cosmetic.txt")
    within  = "title"
    unless  = rule.behaviour
    signals = { scope = 1, type = 1, risk = 1, ambiguity = 1 }
  }
  rule "tests" {
    reason  = "Only tests or documentation"
    phrases = file("phrases/tests.txt")
    except  = "add|write ... test|docs ... and|then fix|make|change|add, add ... test mode|key|account|user|card|payment|login, add ... and|with|plus ... test|docs|documentation"
    within  = "title"
    unless  = rule.cosmetic
    signals = { type = 1, risk = 1 }
  }
  rule "system" {
    reason    = "A new system, or a new architecture"
    weights   = file("weights/system.txt")
    threshold = 18
    within    = "title"
    unless    = [rule.cosmetic, rule.tests]
    signals   = { scope = 4, type = 4, risk = 3, ambiguity = 3 }
  }
  rule "feature" {
    reason    = "A new feature or integration, or a redesign"
    weights   = file("weights/feature.txt")
    threshold = 17
    within    = "title"
    unless    = rule.tests
    signals   = { scope = 2.5, type = 3, risk = 3 }
  }
  rule "bug" {
    reason  = "A bug fix"
    phrases = file("phrases/bug.txt")
    within  = "title"
    unless  = [rule.cosmetic, rule.tests, rule.feature]
    signals = { type = 1, risk = 2 }
  }
  rule "small" {
    reason  = "A small addition, local refactoring or routine upgrade"
    phrases = file("phrases/small.txt")
    within  = "title"
    unless  = [rule.cosmetic, rule.tests, rule.feature]
    signals = { type = 2, risk = 2 }
  }
  rule "surface" {
    reason  = "A defect in how something is shown, typed or parsed"
    phrases = file("phrases/surface.txt")
    within  = "title"
    unless  = [rule.cosmetic, rule.tests, rule.feature]
    signals = { type = 1, risk = 2 }
  }
  rule "symptom" {
    reason  = "A report that something misbehaves"
    phrases = file("phrases/symptom.txt")
    unless  = [rule.cosmetic, rule.tests, rule.feature]
    signals = { type = 1, risk = 2 }
  }
  rule "outage" {
    reason  = "A change to a schema, a public interface or production systems"
    phrases = file("phrases/outage.txt")
    within  = "title"
    unless  = [rule.cosmetic, rule.tests]
    signals = { risk = 3 }
  }
  rule "access" {
    reason  = "A change to authentication, authorisation or cryptography"
    phrases = file("phrases/access.txt")
    except  = file("phrases/access_except.txt")
    unless  = [rule.cosmetic, rule.tests]
    signals = { risk = 4, intent_sensitivity = 3 }
  }
  rule "payments" {
    reason  = "A change to payments"
    phrases = file("phrases/payments.txt")
    except  = file("phrases/payments_except.txt")
    unless  = [rule.cosmetic, rule.tests]
    signals = { risk = 4, intent_sensitivity = 3 }
  }
  rule "deletion" {
    reason  = "A change to how data is deleted"
    phrases = file("phrases/deletion.txt")
    except  = file("phrases/deletion_except.txt")
    unless  = [rule.cosmetic, rule.tests]
    signals = { risk = 4, intent_sensitivity = 3 }
  }

  # The threshold is low, since a miss costs more than a false alarm.
  rule "sensitive" {
    reason    = "It may touch access, money or the deletion of data"
    weights   = file("weights/sensitive.txt")
    threshold = 9
    unless    = rule.tests
    signals   = { risk = 4, intent_sensitivity = 3 }
  }
  rule "slight" {
    reason    = "A small change, exactly described"
    weights   = file("weights/slight.txt")
    threshold = 11
    within    = "title"
    unless    = [rule.feature, rule.outage, rule.access, rule.payments, rule.deletion, rule.sensitive]
    signals   = { scope = 1, type = 1, risk = 2, ambiguity = 1 }
  }
  rule "warning" {
    reason  = "A change to a safety warning"
    phrases = "security|safety|phishing|fraud|allergy|allergen|dosage warning|alert|banner|notice"
    within  = "title"
    signals = { intent_sensitivity = 4 }
  }
}
