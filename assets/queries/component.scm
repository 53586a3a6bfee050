; What Vue, Svelte and Astro add to TypeScript. Their templates are code by the time they are parsed.

(program) @component
