import "std/sdlc" {}

repo "wordcount" {
  test = "go test ./..."
}

# Seats two Claude models on the review panel, in place of Claude and Gemini.
override "variable" "other_vendors" {
  default = []
}

intent {
  objectives = ["A small tool whose output is the same every time"]

  hard_limit "no_dependencies" {
    text = "No dependencies outside the standard library"

    check "go_mod" {
      run = "! grep -q require go.mod"
    }
  }
}
