import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("a call reaches a definition through an included prototype, and never another file's static function", async () => {
  const files = {
    "include/list.h": `#ifdef __cplusplus
extern "C" {
#endif
int push(int new);
#define TWICE(x) (2 * (x))
#ifdef __cplusplus
}
#endif
`,
    "src/list.c": `#include "list.h"
static int grow(void) { return 0; }
int push(int new) { return grow(); }
int hidden(void) { return 1; }
`,
    "src/string.h": "int size(void);\n",
    "main.c": `#include <list.h>
#include <string.h>
static int grow(void) { return TWICE(1); }
int delete(struct class *this) { int template = push(1); return grow(); }
int main(void) { int (*push)(int) = 0; push(1); hidden(); return delete(0); }
`,
  };
  expect(await edgesIn(files, "calls|imports")).toEqual([
    "main.c imports include/list.h",
    "main.c::delete calls main.c::grow",
    "main.c::delete calls src/list.c::push",
    "main.c::grow calls include/list.h::TWICE",
    "main.c::main calls main.c::delete",
    "src/list.c imports include/list.h",
    "src/list.c::push calls src/list.c::grow",
  ]);
});
