package onnx

import (
	"regexp"
	"slices"

	"frepl/core/onnx/format"
)

var numberedModule = regexp.MustCompile(`(^|[./])\d+$`)

// Blocks lists the modules between which a person would cut the model: its numbered layers, and the modules with
// weights that stand before and after them. Each starts at a later node than the one before. There are at most most.
// With a depth, each is replaced by its sub-modules, that many levels down.
func (d Description) Blocks(most, depth int) []string {
	tree := d.moduleTree()
	var blocks []string
	var visit func(parent string, depth int)
	visit = func(parent string, depth int) {
		for _, module := range tree.weightedChildren(parent) {
			switch {
			case tree.isContainer(module, len(d.graph.Nodes)):
				visit(module, depth)
			case depth > 0 && len(tree.weightedChildren(module)) > 0:
				visit(module, depth-1)
			default:
				blocks = append(blocks, module)
			}
		}
	}
	visit("", depth)
	slices.SortStableFunc(blocks, func(a, b string) int { return d.firstNode[a] - d.firstNode[b] })
	blocks = slices.CompactFunc(blocks, func(a, b string) bool { return d.firstNode[a] == d.firstNode[b] })
	if len(blocks) <= most {
		return blocks
	}
	some := make([]string, most)
	for i := range some {
		some[i] = blocks[i*len(blocks)/most]
	}
	return some
}

// moduleTree says what each module holds, with its sub-modules.
type moduleTree struct {
	children              map[string][]string
	nodes                 map[string]int
	hasWeights, hasLayers map[string]bool
}

func (d Description) moduleTree() moduleTree {
	tree := moduleTree{
		children: map[string][]string{}, nodes: map[string]int{},
		hasWeights: map[string]bool{}, hasLayers: map[string]bool{},
	}
	for _, module := range d.modules {
		parent := format.Parent(module)
		tree.children[parent] = append(tree.children[parent], module)
		for outer := parent; outer != "" && numberedModule.MatchString(module); outer = format.Parent(outer) {
			tree.hasLayers[outer] = true
		}
	}
	isWeight := map[string]bool{}
	for _, t := range d.graph.Initializers {
		isWeight[t.Name] = t.Type.IsFloat() && t.Len() > 1
	}
	for _, node := range d.graph.Nodes {
		usesWeight := slices.ContainsFunc(node.Inputs, func(name string) bool { return isWeight[name] })
		if usesWeight && (node.Op == "Identity" || node.Op == "Transpose") && len(node.Outputs) == 1 {
			isWeight[node.Outputs[0]] = true
		}
		for module := node.Module; module != ""; module = format.Parent(module) {
			tree.nodes[module]++
			tree.hasWeights[module] = tree.hasWeights[module] || usesWeight
		}
	}
	return tree
}

func (t moduleTree) weightedChildren(module string) []string {
	return slices.DeleteFunc(slices.Clone(t.children[module]), func(child string) bool { return !t.hasWeights[child] })
}

// isContainer reports whether a module should be cut within: it is a list of layers, or much of the model.
func (t moduleTree) isContainer(module string, allNodes int) bool {
	if len(t.weightedChildren(module)) == 0 {
		return false
	}
	return t.hasLayers[module] && !numberedModule.MatchString(module) || 3*t.nodes[module] > allNodes
}

// HasHalfWeights reports whether the file's largest tensor is float16.
func (d Description) HasHalfWeights() bool {
	if len(d.graph.Initializers) == 0 {
		return false
	}
	largest := slices.MaxFunc(d.graph.Initializers, func(a, b *format.Tensor) int { return a.Len() - b.Len() })
	return largest.Type == format.Float16
}
