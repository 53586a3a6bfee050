// What the sandbox hides and opens in the user's home folder.

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, join } from "node:path";
import { isSecret } from "../secrets.js";
import { entriesOf, realPaths } from "./paths.js";

/** Besides the names that are secret anywhere. Shells' files are here because people export their tokens in them. */
const CREDENTIALS = `
  .ssh .gnupg .password-store .pki .cert .local/share/keyrings .local/share/kwalletd .Xauthority .vault-token
  .aws .azure .kube .docker .oci .gsutil .boto .s3cfg .terraformrc .terraform.d/credentials.tfrc.json .pulumi .fly
  .databrickscfg .snowflake .snowsql .dbt .kaggle .my.cnf .mylogin.cnf .pg_service.conf .ollama/id_ed25519
  .cargo/credentials .cargo/credentials.toml .gem/credentials .composer/auth.json .m2/settings-security.xml
  .huggingface .cache/huggingface/token .cache/huggingface/stored_tokens .config/git/credentials
  .config/pypoetry/auth.toml .local/share/uv/credentials .local/share/opencode .subversion/auth
  .claude .claude.json .codex .copilot .gemini .qwen .continue .cursor .aider.conf.yml
  .mozilla .thunderbird .var snap/firefox snap/chromium
  .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .local/share/fish
  Library/Keychains Library/Cookies Library/Mail Library/Messages Library/Safari`;
const HISTORY = /^\..*history$/;

/** Hundreds of programs keep a token among their settings, so only those of build tools are left readable. */
const BUILD_SETTINGS =
  /^(git|go|pip|pypoetry|uv|pdm|ruff|mypy|conda|pnpm|yarn|nvm|fnm|mise|asdf|herd|nuget|matplotlib|fontconfig)$/i;

/** Builds need the mirrors and names in these, and some people keep a password beside them. */
const MIXED_SETTINGS = `
  .npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc .m2/settings.xml .gradle/gradle.properties .gitconfig
  .config/git/config .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/pdm/config.toml .condarc
  .cargo/config.toml .config/go/env .bundle/config .nuget/NuGet/NuGet.Config .config/NuGet/NuGet.Config`;
const PASSWORDS = [
  /(?<=<(?:password|passphrase|token)>)[^<]+|(?<=<value>)(?:Bearer|Basic) [^<]+|(?<=Password" +value=")[^"]+/gi,
  /(?<=(?:pass(?:word|phrase)?|token|secret|_auth|key|authident|extraheader|^BUNDLE_\w+__\w+)"?(?<!signingkey)[ \t]*[=:][ \t]*["']?)[^\s"'][^\r\n"']*/gim,
  /(?<=https?:\/\/)[^\s/@]+(?=@)/g,
];

const words = (list: string) => list.trim().split(/\s+/);
const inHome = (path: string) => join(homedir(), path);
const fromVariable = (name: string, otherwise: string) => process.env[name] || otherwise;

/** Java goes by the account's home folder, whatever `HOME` says. */
function inJavaHome(path: string): string {
  try {
    return join(userInfo().homedir, path);
  } catch {
    return inHome(path);
  }
}

export const gradleHome = () => fromVariable("GRADLE_USER_HOME", inJavaHome(".gradle"));

export function credentials(): string[] {
  const settingsFolders = [inHome(".config"), inHome("Library/Application Support"), process.env.XDG_CONFIG_HOME ?? ""];
  const namedByVariables = ["KUBECONFIG", "GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "GNUPGHOME"];
  return realPaths([
    ...words(CREDENTIALS).map(inHome),
    ...entriesOf(homedir())
      .filter((path) => isSecret(basename(path)) || HISTORY.test(basename(path)))
      .filter((path) => basename(path) !== ".npmrc"),
    ...settingsFolders.flatMap(entriesOf).filter((path) => !BUILD_SETTINGS.test(basename(path))),
    ...namedByVariables.flatMap((name) => process.env[name] || []),
  ]);
}

/** Those of the build tools' settings files that hold a password, each with its text as it would be without. */
export function settingsWithoutPasswords(): Map<string, string> {
  const files = realPaths(words(MIXED_SETTINGS).map(inHome)).flatMap((file): [string, string][] => {
    try {
      const text = readFileSync(file, "utf8");
      const without = PASSWORDS.reduce((rest, password) => rest.replace(password, "hidden"), text);
      return without === text ? [] : [[file, without]];
    } catch {
      // A command could not read it either.
      return [];
    }
  });
  return new Map(files);
}

/**
 * The folders that builds must write to, for the tools that a tree's files call for. None holds a tool's settings or
 * a program on the path. They are made if need be, since a command could not make them.
 */
export function buildCaches(names: ReadonlySet<string>): string[] {
  const caches =
    process.platform === "darwin" ? inHome("Library/Caches") : fromVariable("XDG_CACHE_HOME", inHome(".cache"));
  const within = (folder: string, parts: string) => words(parts).map((part) => join(folder, part));
  const table: [manifest: RegExp, folders: string[]][] = [
    [/^go\.mod$/, [fromVariable("GOCACHE", join(caches, "go-build"))]],
    [/^go\.mod$/, [fromVariable("GOMODCACHE", join(fromVariable("GOPATH", inHome("go")), "pkg/mod"))]],
    [/^Cargo\.toml$/, within(fromVariable("CARGO_HOME", inHome(".cargo")), "registry git")],
    [/^Cargo\.toml$/, [fromVariable("CARGO_TARGET_DIR", "")]],
    [/^pom\.xml$/, within(inJavaHome(".m2"), "repository wrapper")],
    [/\.gradle(\.kts)?$/, within(gradleHome(), "caches daemon native notifications workers wrapper .tmp")],
    [/\.(cs|fs|vb)proj$/, [fromVariable("NUGET_PACKAGES", inHome(".nuget/packages"))]],
    [/^package\.json$/, within(fromVariable("npm_config_cache", inHome(".npm")), "_cacache _logs")],
    [/^uv\.lock$/, [fromVariable("UV_CACHE_DIR", join(caches, "uv"))]],
    [/^(CMakeLists\.txt|Makefile)$/, [fromVariable("CCACHE_DIR", join(caches, "ccache"))].filter(existsSync)],
  ];
  const wanted = table.flatMap(([manifest, folders]) =>
    [...names].some((name) => manifest.test(name)) ? folders : [],
  );
  for (const folder of wanted) {
    try {
      mkdirSync(folder, { recursive: true });
    } catch {
      // The tool could not have made it either.
    }
  }
  return wanted.filter(Boolean);
}
