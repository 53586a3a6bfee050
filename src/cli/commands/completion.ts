import type { Command } from "commander";
import type { Answer, Call } from "../command.js";

/** Each asks `keyhole complete` for the words, and falls back on file names, so none goes out of date. */
const SCRIPTS: Record<string, string> = {
  bash: `_keyhole() {
  local IFS=$'\\n'
  COMPREPLY=($(keyhole complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _keyhole keyhole`,
  zsh: `_keyhole() {
  local -a found
  found=(\${(f)"$(keyhole complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _keyhole keyhole`,
  fish: `function __keyhole_complete
  set -l current (commandline -ct)
  keyhole complete -- (commandline -opc)[2..-1] "$current" 2>/dev/null
end
complete -c keyhole -f -n 'count (__keyhole_complete) >/dev/null' -a '(__keyhole_complete)'`,
};

export async function completion({ args: [shell = ""] }: Call): Promise<Answer> {
  const script = SCRIPTS[shell] ?? "";
  return { json: { script }, text: script };
}

/** The words that could end a command line, of which the last is still being typed. */
export async function complete({ args, program }: Call): Promise<Answer> {
  const words = args.map((word) => word ?? "");
  const typed = words.pop() ?? "";
  const found = candidates(program(), words, typed).filter((word) => word.startsWith(typed));
  return { json: { words: found }, text: found.join("\n") };
}

function candidates(program: Command, before: string[], typed: string): string[] {
  const child = (parent: Command, name: string) => parent.commands.find((command) => command.name() === name);
  const command = before.reduce((parent, word) => child(parent, word) ?? parent, program);
  const flagsOf = command === program ? (child(program, "chat") ?? program) : command;
  const options = [...flagsOf.options, ...program.options];
  const awaited = options.find(({ long, required }) => required && long === before.at(-1));
  if (awaited) return awaited.argChoices ?? [];
  if (typed.startsWith("-")) return [...options.flatMap(({ long }) => long ?? []), "--help"];
  const commands = command
    .createHelp()
    .visibleCommands(command)
    .map((one) => one.name());
  return [...commands, ...(command.registeredArguments[0]?.argChoices ?? [])];
}
