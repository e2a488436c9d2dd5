package stdlib_test

import "math"

// example is a task as the places of the phrases that it holds.
type example struct {
	phrases  []int
	positive bool
}

// regression is a logistic regression in which a phrase's weight is its own plus that of
// each list that holds it. So a listed phrase has a weight even if no example has it.
type regression struct {
	// lists has, for each phrase, the places of its lists.
	lists     [][]int
	listCount int
	// bias is the log odds of a task without evidence. It is fixed, so that such a task matches no rule.
	bias float64
	// positiveCost is how many negative examples a positive one counts for.
	positiveCost float64
	// penalty holds back the phrases' own weights.
	penalty float64
}

// fit returns each phrase's weight in log odds, by AdaGrad with an L2 penalty.
func (r regression) fit(examples []example) []float64 {
	const rounds, rate, listPenalty = 150, 0.3, 1.0
	count := len(r.lists)
	params := make([]float64, count+r.listCount)
	gradient, squares, weights := make([]float64, len(params)), make([]float64, len(params)), make([]float64, count)
	for range rounds {
		clear(gradient)
		for _, e := range examples {
			miss := r.miss(e, weights)
			for _, phrase := range e.phrases {
				gradient[phrase] += miss
			}
		}
		for phrase, lists := range r.lists {
			for _, list := range lists {
				gradient[count+list] += gradient[phrase]
			}
		}
		for at := range params {
			penalty := r.penalty
			if at >= count {
				penalty = listPenalty
			}
			slope := gradient[at] + penalty*params[at]
			squares[at] += slope * slope
			params[at] -= rate * slope / math.Sqrt(squares[at]+1e-6)
		}
		for phrase, lists := range r.lists {
			weights[phrase] = params[phrase]
			for _, list := range lists {
				weights[phrase] += params[count+list]
			}
		}
	}
	return weights
}

// miss is the slope of an example's loss.
func (r regression) miss(e example, weights []float64) float64 {
	odds := r.bias
	for _, phrase := range e.phrases {
		odds += weights[phrase]
	}
	chance := 1 / (1 + math.Exp(-odds))
	if e.positive {
		return r.positiveCost * (chance - 1)
	}
	return chance
}
