import type { Framework } from "./frameworks/framework.js";

/** The cues only say where to look, so a false one costs time and nothing else. They run on every source file. */
export interface FrameworkEntry {
  name: string;
  languages: string[];
  /** What the file's path and text must have for `sites` to be tried at all. */
  paths?: RegExp;
  mentions?: RegExp;
  /** Each match ends with the name of a call or an annotation. */
  sites?: RegExp;
  /** Captures the variables that hold routers. A call that is handed one is a site too. */
  routers?: RegExp;
  /** In place of `sites`: the file is read as a whole, by the value of this top-level name. */
  variable?: string;
  load(): Promise<Framework>;
}

const SCRIPTS = ["javascript", "typescript", "tsx", "vue", "svelte", "astro"];
const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "g");

export const FRAMEWORKS: FrameworkEntry[] = [
  {
    name: "fetch",
    languages: SCRIPTS,
    sites: /\bfetch(?=\()/g,
    load: async () => (await import("./frameworks/fetch.js")).fetchCalls,
  },
  {
    name: "axios",
    languages: SCRIPTS,
    sites: anyOf(
      /\.(?:get|post|put|patch|delete|head|options|request)(?=(?:<[^()]*>)?\(\s*(?:["'`](?:[^"'`\n]*\/|\$\{)|[\w.]*(?:[Uu]rl|URL|PATH|ENDPOINT|ROUTE|BASE|API)))/,
      /(?:[Aa]xios|[Aa]pi|[Cc]lient|[Hh]ttp|[Ii]nstance)\w*\s*\.(?:get|post|put|patch|delete|head|options|request)(?=[<(])/,
      /\b(?:axios|api|client|http)(?=[<(])/,
    ),
    load: async () => (await import("./frameworks/axios.js")).axios,
  },
  {
    name: "express",
    languages: SCRIPTS,
    mentions:
      /["'](?:express|fastify)|\b(?:app|server|fastify|\w*[Rr]outer)\.(?:get|post|put|patch|delete|use|route|register)\(|\.(?:get|post|put|patch|delete)\(\s*["']\/[^"'\n]*["'],|\.route\(\{/,
    sites: /\.(?:get|post|put|patch|delete|head|options|all|use|route|register|listen)(?=[<(])/g,
    routers: /\b(\w+)(?::\s*[\w.]+)?\s*=\s*(?:express|[Ff]astify|(?:express\.)?Router)\(/g,
    load: async () => (await import("./frameworks/express.js")).express,
  },
  {
    name: "nest",
    languages: SCRIPTS,
    mentions: /@nestjs\//,
    sites: /@(?:Get|Post|Put|Patch|Delete|Head|Options|All)\b|\.(?:setGlobalPrefix|listen)(?=\()/g,
    load: async () => (await import("./frameworks/nest.js")).nest,
  },
  {
    name: "next",
    languages: SCRIPTS,
    paths: /(?:^|\/)(?:app\/(?:.*\/)?route|pages\/api\/.*)\.\w+$/,
    variable: "default",
    load: async () => (await import("./frameworks/next.js")).next,
  },
  {
    name: "requests",
    languages: ["python"],
    // A request factory is called as a client is, and sends nothing.
    sites: anyOf(
      /\.(?:get|post|put|patch|delete|head|options|request|stream)(?<!(?:[Ff]actory(?:\(\))?|\brf)\.\w+)(?=\(\s*(?:"[A-Z]+",\s*)?(?:url=)?(?:f?["'](?:\/|\{|https?:)|[\w.]*(?:URL|PATH|ENDPOINT|ROUTE)))/,
      /\.(?:get|post|put|patch|delete)(?=\()(?<=(?:api|http|_client|[\s(]client)\.\w+)/,
    ),
    load: async () => (await import("./frameworks/requests.js")).requests,
  },
  {
    name: "requests-imported",
    languages: ["python"],
    mentions: /(?:import|from) (?:requests|httpx|aiohttp)\b/,
    sites: /\b(?:get|post|put|patch|delete|head|options|request|stream)(?=\()/g,
    load: async () => (await import("./frameworks/requests.js")).requests,
  },
  {
    name: "flask",
    languages: ["python"],
    mentions:
      /(?:import|from) (?:flask|fastapi|quart|uvicorn)|@(?![\w.]*mock\.)[\w.]+\.(?:route|get|post|put|patch|delete)\(|\.(?:register_blueprint|include_router)\(/,
    sites: anyOf(
      /@(?![\w.]*mock\.)[\w.]+\.(?:route|api_route|get|post|put|patch|delete|head|options)(?=\()/,
      /\.(?:add_url_rule|add_api_route|register_blueprint|include_router|mount|run)(?=\()/,
    ),
    routers: /\b(\w+)\s*=\s*(?:Flask|FastAPI|Blueprint|APIRouter)\(/g,
    load: async () => (await import("./frameworks/flask.js")).flask,
  },
  {
    name: "django",
    languages: ["python"],
    mentions: /\nurlpatterns\b/,
    variable: "urlpatterns",
    load: async () => (await import("./frameworks/django.js")).django,
  },
  {
    name: "go-client",
    languages: ["go"],
    sites:
      /\.NewRequest(?:WithContext)?(?=\()|(?:[Hh]ttp|HTTP|[Cc]lient|\bh?c|\bcli)\.(?:Get|Head|Post|PostForm)(?=\()/g,
    load: async () => (await import("./frameworks/go-client.js")).goClient,
  },
  {
    name: "go-server",
    languages: ["go"],
    mentions: /"net\/http"|gin-gonic/,
    sites: /\.(?:Handle|HandleFunc|GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Any|Run|ListenAndServe)(?=\()/g,
    routers:
      /\b(\w+)(?:\s*:?=\s*(?:gin\.(?:Default|New)|http\.NewServeMux|[\w.]+\.Group)\(| \*?(?:gin\.[ERI]|http\.ServeMux))/g,
    load: async () => (await import("./frameworks/go-server.js")).goServer,
  },
  {
    name: "java-client",
    languages: ["java"],
    mentions: /HttpRequest|RestTemplate|WebClient|RestClient/,
    sites: /\.(?:build|uri|(?:get|post|patch)For(?:Object|Entity)|exchange|put|delete)(?=\()/g,
    load: async () => (await import("./frameworks/java-client.js")).javaClient,
  },
  {
    name: "spring",
    languages: ["java"],
    mentions: /@(?:Rest)?Controller\b/,
    sites: /@(?:Get|Post|Put|Patch|Delete|Request)Mapping\b/g,
    load: async () => (await import("./frameworks/spring.js")).spring,
  },
  {
    name: "dotnet-client",
    languages: ["csharp"],
    mentions: /HttpClient|HttpRequestMessage|CreateClient/,
    sites:
      /\.(?:Get|Post|Put|Patch|Delete)(?:String|Stream|ByteArray|FromJson|AsJson)?Async\b|new HttpRequestMessage\b/g,
    load: async () => (await import("./frameworks/dotnet-client.js")).dotnetClient,
  },
  {
    name: "aspnet",
    languages: ["csharp"],
    sites:
      /[[,]\s*(?:Http(?:Get|Post|Put|Patch|Delete|Head|Options)|Route)\b|\.Map(?:Get|Post|Put|Patch|Delete|Methods|[A-Z]\w*(?=\(\)))(?=\()|\.Run(?=\("http)/g,
    load: async () => (await import("./frameworks/aspnet.js")).aspnet,
  },
];

/** The frameworks of which this file may hold something. */
export function frameworksIn(path: string, language: string, text: string): FrameworkEntry[] {
  return FRAMEWORKS.filter(
    ({ languages, paths, mentions, sites }) =>
      languages.includes(language) && (paths?.test(path) ?? text.search(mentions ?? sites ?? "") >= 0),
  );
}
