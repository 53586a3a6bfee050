//go:build ignore

// Prints as JSON every call in the module at the given folder whose callee is known statically.
package main

import (
	"encoding/json"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/tools/go/callgraph/static"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

type place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Name string `json:"name"`
}

type site struct {
	place
	Callees  []place `json:"callees"`
	Optional bool    `json:"optional"`
}

func main() {
	root := os.Args[1]
	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.LoadSyntax}, "./...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		log.Fatal("The module does not build. ", err)
	}
	program, _ := ssautil.Packages(loaded, ssa.InstantiateGenerics)
	program.Build()

	relative := func(file string) string {
		path, _ := filepath.Rel(root, file)
		return filepath.ToSlash(path)
	}
	placeOf := func(at token.Pos, name string) place {
		position := program.Fset.Position(at)
		return place{relative(position.Filename), position.Line, name}
	}

	var sites []site
	add := func(call ssa.CallInstruction, callee types.Object, optional bool) {
		// The compiler's own wrappers have no position, and a function literal has no object.
		if at := call.Common().Pos(); at.IsValid() && callee != nil {
			sites = append(sites, site{placeOf(at, callee.Name()), []place{placeOf(callee.Pos(), callee.Name())}, optional})
		}
	}
	for _, node := range static.CallGraph(program).Nodes {
		for _, edge := range node.Out {
			add(edge.Site, edge.Callee.Func.Object(), false)
		}
	}
	// A call through an interface is not static, but an edge to the interface's own method is right.
	for function := range ssautil.AllFunctions(program) {
		for _, block := range function.Blocks {
			for _, instruction := range block.Instrs {
				if call, ok := instruction.(ssa.CallInstruction); ok && call.Common().IsInvoke() {
					add(call, call.Common().Method, true)
				}
			}
		}
	}

	var files []string
	for _, pkg := range loaded {
		for _, file := range pkg.GoFiles {
			files = append(files, relative(file))
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"files": files, "sites": sites}); err != nil {
		log.Fatal(err)
	}
}
