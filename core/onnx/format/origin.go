package format

import (
	"strings"
)

// The bounds on a module's path. What lies deeper counts as part of the last module within them.
const (
	maxModuleDepth = 32
	maxModuleBytes = 512
)

// setName takes the module from a name such as "/encoder/layer.0/MatMul", which the TorchScript exporter writes.
func (n *Node) setName(name string) {
	if name == "" {
		return
	}
	n.Name = name
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 && !n.placed {
		n.setModule(strings.Split(name[:slash], "/"))
	}
}

func (n *Node) setModule(names []string) {
	n.Module, n.placed = "", true
	for _, name := range names[:min(len(names), maxModuleDepth)] {
		if len(n.Module)+len(name) > maxModuleBytes {
			return
		}
		if name != "" && n.Module != "" {
			n.Module += "/"
		}
		n.Module += name
	}
}

// readScopes takes the module from what the dynamo exporter writes: a Python list of the enclosing modules' full names,
// which ends with the op's own name. "[”, 'encoder', 'encoder.layer.0', 'add']" gives encoder/layer.0.
func (d *decoder) readScopes(n *Node, list string) {
	scopes := strings.Split(strings.Trim(list, "[]"), ", ")
	n.setModule(nil)
	parent := ""
	for _, quoted := range scopes[:min(len(scopes)-1, maxModuleDepth)] {
		full := strings.Trim(quoted, `'"`)
		n.setModule(append(strings.Split(n.Module, "/"), ownName(full, parent)))
		d.modules[full], parent = n.Module, full
	}
}

// ownName is what a module's full name has beyond its parent's. It is at least the last word with the numbers after it,
// as the TorchScript exporter names modules.
func ownName(full, parent string) string {
	atoms := strings.Split(full, ".")
	first := len(atoms) - 1
	if parent == "" {
		first = 0
	} else if strings.HasPrefix(full, parent+".") {
		first = strings.Count(parent, ".") + 1
	}
	for first > 0 && isNumber(atoms[first]) {
		first--
	}
	return strings.Join(atoms[first:], ".")
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// placeByWeight finds a node's module from the name of its weight, such as "layer1.0.conv1.weight".
func (d *decoder) placeByWeight(n *Node) {
	if n.placed || len(d.modules) == 0 || len(n.Inputs) < 2 || len(n.Inputs[1]) > maxModuleBytes {
		return
	}
	owner, isWeight := strings.CutSuffix(n.Inputs[1], ".weight")
	for parent := owner; isWeight; parent = parent[:max(strings.LastIndexByte(parent, '.'), 0)] {
		if path, seen := d.modules[parent]; seen || parent == "" {
			if parent != owner {
				path += "/" + ownName(owner, parent)
			}
			n.setModule(strings.Split(path, "/"))
			return
		}
	}
}

// placeStrays gives each node that names no module that of its weight, or else the one that its neighbours share.
// Exporters leave the names out of the nodes that their optimisers make.
func (d *decoder) placeStrays(nodes []*Node) {
	previous := -1
	for i, node := range nodes {
		d.placeByWeight(node)
		if !node.placed {
			continue
		}
		if previous >= 0 && previous < i-1 {
			shared := CommonModule(nodes[previous].Module, node.Module)
			for _, stray := range nodes[previous+1 : i] {
				stray.Module = shared
			}
		}
		previous = i
	}
}

// CommonModule is the innermost module that holds both a and b.
func CommonModule(a, b string) string {
	for !Within(b, a) {
		a = Parent(a)
	}
	return a
}

// Parent is the module around a module, or "".
func Parent(module string) string { return module[:max(strings.LastIndexByte(module, '/'), 0)] }

// Within reports whether a module is outer, or lies inside it. Every module lies inside "".
func Within(module, outer string) bool {
	rest, found := strings.CutPrefix(module, outer)
	return found && (outer == "" || rest == "" || rest[0] == '/')
}
