import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("packages are found by go.mod, nested modules and replacements, under the name that they declare", async () => {
  const files = {
    "go.mod": "module example.com/app\nreplace example.com/old => ./third/fork\n",
    "main.go": `package main
import (
	"errors"
	"example.com/app/go-store"
	t "example.com/tools/v2"
	"example.com/old"
)
func main() { store.Open(); t.Run(); old.Keep(); helper(); errors.New("") }
func shadowed(helper func()) { helper() }
`,
    "helper.go": `package main
func helper() {}
func New() {}
`,
    "go-store/open.go": `package store
func Open() {}
func helper() {}
`,
    "go-store/unused.go": "package store\nfunc Unused() {}\n",
    "tools/go.mod": "module example.com/tools/v2\n",
    "tools/run.go": "package tools\nfunc Run() {}\n",
    "third/fork/keep.go": "package old\nfunc Keep() {}\n",
  };
  expect(await edgesIn(files, "calls|imports")).toEqual([
    "main.go imports go-store/open.go",
    "main.go imports third/fork/keep.go",
    "main.go imports tools/run.go",
    "main.go::main calls go-store/open.go::Open",
    "main.go::main calls helper.go::helper",
    "main.go::main calls third/fork/keep.go::Keep",
    "main.go::main calls tools/run.go::Run",
  ]);
});

test("methods are found through receivers, fields, results, ranges and the nearest embedded type", async () => {
  const files = {
    "types.go": `package p
type Deep struct{}
type Left struct{ Deep }
type Right struct{}
type Both struct { Left; *Right; all []*Deep }
func pair() (*Right, *Deep) { return &Right{}, nil }
`,
    "methods.go": `package p
import "os"
func (Deep) Run() {}
func (r *Right) Run() {}
func (b *Both) embedded() { b.Run() }
func (b *Both) ranged() { for _, d := range b.all { d.Run() } }
func second() { _, d := pair(); d.Run() }
func switched(x any) { switch v := x.(type) { case *Right: v.Run() } }
func outside(f *os.File) { f.Run() }
`,
  };
  expect(await edgesIn(files, "calls|instantiates|extends")).toEqual([
    "methods.go::Both.embedded calls methods.go::Right.Run",
    "methods.go::Both.ranged calls methods.go::Deep.Run",
    "methods.go::second calls methods.go::Deep.Run",
    "methods.go::second calls types.go::pair",
    "methods.go::switched calls methods.go::Right.Run",
    "types.go::Both extends types.go::Left",
    "types.go::Both extends types.go::Right",
    "types.go::Left extends types.go::Deep",
    "types.go::pair instantiates types.go::Right",
  ]);
});

test("a type implements the interfaces whose every method it has, with the same types", async () => {
  const files = {
    "a.go": `package p
type Reader interface { Read(n int) error }
type Store interface { Reader; Save() }
type File struct{}
func (File) Read(count int) error { return nil }
type Book struct{}
func (Book) Read(title string) error { return nil }
func (Book) Save() {}
`,
  };
  expect(await edgesIn(files, "implements|overrides")).toEqual([
    "a.go::File implements a.go::Reader",
    "a.go::File.Read overrides a.go::Reader.Read",
  ]);
});
