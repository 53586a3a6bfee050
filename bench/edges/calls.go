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

	// This is the rule of callgraph/static. That package itself leaves out functions that it sees no call of.
	var sites []site
	var visit func(function *ssa.Function)
	visit = func(function *ssa.Function) {
		for _, block := range function.Blocks {
			for _, instruction := range block.Instrs {
				if call, ok := instruction.(ssa.CallInstruction); ok && call.Common().Pos().IsValid() {
					if callee := calleeOf(call.Common()); callee != nil {
						at, declared := placeOf(call.Common().Pos(), callee.Name()), placeOf(callee.Pos(), callee.Name())
						sites = append(sites, site{at, []place{declared}, call.Common().IsInvoke()})
					}
				}
			}
		}
		for _, literal := range function.AnonFuncs {
			visit(literal)
		}
	}

	var files []string
	for _, pkg := range loaded {
		for _, file := range pkg.GoFiles {
			files = append(files, relative(file))
		}
		visit(program.Package(pkg.Types).Func("init"))
		for _, object := range pkg.TypesInfo.Defs {
			if declared, ok := object.(*types.Func); ok && program.FuncValue(declared) != nil {
				visit(program.FuncValue(declared))
			}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"files": files, "sites": sites}); err != nil {
		log.Fatal(err)
	}
}

// calleeOf gives the static callee, or for a call through an interface its method. A function value has neither.
func calleeOf(call *ssa.CallCommon) types.Object {
	if call.IsInvoke() {
		return call.Method
	}
	if callee := call.StaticCallee(); callee != nil {
		return callee.Object()
	}
	return nil
}
