import { cpSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative, sep } from "node:path";
import { npmPackage } from "../support/cache.mjs";

const VERSION = "6.0.3";

/** The `src/` of an npm package, without its tests, against the compiler's checker. */
export const typescriptCase = (name, version) => ({
  name,
  version,
  oracle: `TypeScript ${VERSION}`,
  scripts: ["typescript.mjs"],
  edgeKinds: ["calls", "instantiates"],
  copyTo(tree) {
    const source = join(npmPackage(name, version), "src");
    const filter = (path) => !/\b(tests|benchmarks)\b/.test(relative(source, path));
    cpSync(source, tree, { recursive: true, filter });
  },
  ask: callsIn,
});

function callsIn(tree) {
  const ts = createRequire(import.meta.url)(npmPackage("typescript", VERSION));
  const pathOf = (file) => relative(tree, file).split(sep).join("/");
  const roots = readdirSync(tree, { recursive: true }).flatMap((path) =>
    /\.tsx?$/.test(path) ? join(tree, path) : [],
  );
  const program = ts.createProgram(roots, {
    strict: true,
    types: [],
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  });
  const checker = program.getTypeChecker();

  const placeOf = (node, name = node.getText()) => {
    const file = node.getSourceFile();
    return { path: pathOf(file.fileName), line: file.getLineAndCharacterOfPosition(node.getStart()).line + 1, name };
  };
  const isFunction = (node) => node !== undefined && (ts.isFunctionExpression(node) || ts.isArrowFunction(node));
  const isMethodByType = (node) =>
    (ts.isPropertySignature(node) || ts.isPropertyDeclaration(node)) && node.type?.kind === ts.SyntaxKind.FunctionType;
  const isTopLevel = (node) => ts.isVariableDeclaration(node) && ts.isSourceFile(node.parent.parent.parent);

  /** A parameter or a local that merely holds some function is no definite callee. */
  function calleeAt(declaration) {
    if (ts.isConstructorDeclaration(declaration)) return placeOf(declaration, "constructor");
    const named = isFunction(declaration) && !declaration.name ? declaration.parent : declaration;
    const isDefinite =
      ts.isFunctionLike(named) ||
      ts.isClassLike(named) ||
      isFunction(named.initializer) ||
      isMethodByType(named) ||
      isTopLevel(named);
    return isDefinite && named.name && !ts.isParameter(named) ? placeOf(named.name, named.name.text) : [];
  }

  function sitesOf(call) {
    const expression = call.tag ?? call.expression;
    const name = ts.isPropertyAccessExpression(expression) ? expression.name : expression;
    const symbol = checker.getSymbolAtLocation(name);
    const meant = symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    const declared = meant?.declarations ?? [];
    const signature = [checker.getResolvedSignature(call)?.declaration ?? []].flat();
    const site = (declarations) => ({
      ...placeOf(name),
      callees: declarations.flatMap(calleeAt),
      unknown: declared.length + signature.length === 0,
    });
    if (expression.kind === ts.SyntaxKind.SuperKeyword) return [site(signature)];
    if (!ts.isNewExpression(call)) return [site([...declared, ...signature])];
    const created = checker.getTypeAtLocation(expression).getSymbol()?.declarations ?? [];
    return [site([...declared, ...created]), site(signature)];
  }

  const sites = [];
  const visit = (node) => {
    if (ts.isCallOrNewExpression(node) || ts.isTaggedTemplateExpression(node)) sites.push(...sitesOf(node));
    ts.forEachChild(node, visit);
  };
  for (const root of roots) visit(program.getSourceFile(root));
  return { files: roots.map(pathOf), sites };
}
