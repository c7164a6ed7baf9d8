package repl

import (
	"cmp"
	"regexp"

	"frepl/core"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/profile"
	"frepl/jsbind"
	"frepl/viz/text"
)

var (
	plotKinds   = []string{"line", "histogram", "heat"}
	plotAliases = map[string]string{"hist": "histogram", "heatmap": "heat"}
	// A word straight after a whole expression cannot be part of it.
	plotKindAfter = regexp.MustCompile(`(?s)^(.*[\pL\d_$)\]])\s+([a-z]+)$`)
)

func showPlot(c *call) (text.Page, error) {
	kind := ""
	if found := plotKindAfter.FindStringSubmatch(c.arg); found != nil {
		c.arg, kind = found[1], found[2]
	} else if c.subject != nil {
		c.arg, kind = "", c.arg
	}
	if kind = cmp.Or(plotAliases[kind], kind); kind != "" {
		if err := oneOf("the kind of plot", kind, plotKinds); err != nil {
			return nil, err
		}
	}
	operand, err := c.operand()
	if err != nil {
		return nil, err
	}
	var data host.Data
	ok := false
	switch operand := operand.(type) {
	case *graph.Tensor:
		described, err := core.Describe(operand)
		if err != nil {
			return nil, err
		}
		return c.screen().Plot(cmp.Or(c.arg, described.Name), described, kind), nil
	case *host.Array:
		data, ok = host.Data{Shape: operand.Shape, Array: operand}, true
	case jsbind.Value:
		data, ok = operand.Numbers()
	}
	if !ok {
		return nil, fault.New("%s is not a tensor or an array of numbers", c.label())
	}
	return c.screen().Plot(cmp.Or(c.arg, "array"), onHost(data), kind), nil
}

// onHost describes data as a tensor that is on no tile.
func onHost(data host.Data) profile.Tensor {
	t := profile.Tensor{Kind: "host array", Shape: data.Shape, DType: "float64", At: func(i int) float64 { return data.Numbers[i] }}
	if data.Array != nil {
		t.DType, t.At = data.Array.DType.String(), data.Array.At
	} else if data.DType != dtype.None {
		t.DType = data.DType.String()
	}
	return t
}
