// The published types bring in the browser's globals, which clash with Node's. `paths` in tsconfig.json leads here.
export const common: object;

export function createEmphasize(grammars: object): {
  registered(language: string): boolean;
  highlight(language: string, code: string, styles: Record<string, (text: string) => string>): { value: string };
};
