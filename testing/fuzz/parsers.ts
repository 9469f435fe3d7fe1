import { merge } from "@tiller/runtime/changes/merge";
import { termsOf } from "@tiller/runtime/code/index/words";
import { parseToml } from "@tiller/runtime/config/file";
import { outline } from "@tiller/runtime/config/outline";
import { fill } from "@tiller/runtime/extensions/commands/template";
import { parseDocument } from "@tiller/runtime/extensions/document";
import { answerOf } from "@tiller/runtime/extensions/hooks/answer";
import { parseGoal } from "@tiller/runtime/goals/state";
import { parseLooseJson } from "@tiller/runtime/mcp/loose-json";
import { globMatcher } from "@tiller/runtime/policy/path-patterns";
import { parseRule, ruleProblem, ruleWords } from "@tiller/runtime/policy/rule-syntax";
import { redactShapes } from "@tiller/runtime/policy/secret-shapes";
import { envEntries, secretsIn } from "@tiller/runtime/policy/secret-values";
import { analyse } from "@tiller/runtime/policy/shell/analyse";
import { settledOutput } from "@tiller/runtime/presentation/output";
import { markWords, parsePatch } from "@tiller/runtime/presentation/patch";
import { mentionsIn, wordToComplete } from "@tiller/runtime/presentation/written";
import { classify } from "@tiller/runtime/routing/classify";
import { TillerError } from "@tiller/runtime/support/errors";
import { encode } from "@tiller/runtime/support/text";
import { parseRole } from "@tiller/runtime/team/role-file";
import { applyEdits } from "@tiller/runtime/tools/files/apply-edits";
import { splitGlob } from "@tiller/runtime/tools/files/glob";
import { imageType, showImage } from "@tiller/runtime/tools/files/image";
import { plainText } from "@tiller/runtime/tools/shell/output";
import { ToolError } from "@tiller/runtime/tools/tool";
import { markdownOf } from "@tiller/runtime/web/html";
import { Chunker } from "@tiller/tui/render/chunks";
import { markdownRows } from "@tiller/tui/render/markdown";
import { InputDecoder } from "@tiller/tui/terminal/input";
import { span, wrap } from "@tiller/tui/text/row";
import { expect } from "vitest";

export interface Parser {
  /** The pieces of its syntax, from which inputs are put together. */
  pieces: string[];
  /** Beginnings, each with what to repeat after it, that are known to be hard on it. */
  hardest?: [start: string, repeated: string][];
  /** Throws only what `isRefusal` accepts. */
  parse(text: string): unknown;
}

/** A refusal that says why, as opposed to a crash. */
export const isRefusal = (error: unknown): boolean => error instanceof TillerError || error instanceof ToolError;

/** Pieces are parted by two spaces, and `·` stands for one. */
export const pieces = (list: string): string[] => list.split("  ").map((piece) => piece.replaceAll("·", " "));

const FRONT_MATTER = pieces(
  "---\n  \n  name:·  description:·  tools:·  model:·  a  :·  [  ]  {  }  ,  \"  '  -·  &a·  *a  |  >  #  ·  (  )  ?·  mcp__  __",
);
const withFrontMatter = (text: string): string => `---\n${text}\n---\nBody`;
const ESCAPES = pieces("\x1b  \x1b[  \x1b]  \x07  \r  \n  m  K  1  ;  ·  a  \b");

export const PARSERS: Record<string, Parser> = {
  "shell commands": {
    pieces: pieces(
      "a  ·  ;  &&  |  &  \n  $(  (  )  {  }  ,  `  \"  '  \\  $  ${  $((  ))  [[·  ]]  <  >  <<E\n  E\n  x=  *  ~  #  if·  then·  " +
        "fi  for·x·in·  do·  case·  cd·  git·  rm·-r·  sed·  s/  /  -e·  awk·  find·  -exec·  env·  sudo·  xargs·  sh·-c·  eval·  npx·  -  ..",
    ),
    parse: (text) => analyse(text, { cwd: "/p", home: "/h", env: {} }),
  },
  "permission rules": {
    pieces: pieces("bash(  read(  web_fetch(  mcp__  )  (  *  a  .  ·  '  \"  \\  ;  !  ["),
    parse: (text) => [ruleProblem(text), ruleProblem(`bash(${text})`), ruleWords(parseRule(text).pattern ?? text)],
  },
  "path patterns": {
    hardest: [
      ["", "*a"],
      ["", "/"],
    ],
    pieces: pieces("*  **  /  a  ?  [  ]  {  }  ,  ..  \\  (  )  |  !  +  @  ."),
    async parse(text) {
      splitGlob({ pattern: text });
      if (ruleProblem(`read(${text})`)) return;
      (await globMatcher(`${text}{,/**}`, { dot: true, nocase: true }))(`${"a".repeat(40)}/b`);
    },
  },
  "config files": {
    pieces: pieces(
      "a  =  1  \n  a·=·1\n  b·=·  [a]\n  [[c]]\n  [  ]  {  }  ,  .  \"  '  \"\"\"  '''  \\  #  ·  \r\n  __proto__",
    ),
    parse(text) {
      parseToml(text, "config.toml");
      for (const { start, end } of outline(text)) expect(start).toBeLessThan(end);
    },
  },
  "MCP's JSON files": {
    hardest: [["", "["]],
    pieces: pieces('{  }  [  ]  "a"  "a":  :  ,  "  \\  //  /*  */  \n  ·  1  null  \''),
    parse: (text) => parseLooseJson(text, ".mcp.json"),
  },
  "skill and command files": {
    hardest: [["", "? "]],
    pieces: FRONT_MATTER,
    parse: (text) => Promise.all([text, withFrontMatter(text)].map((source) => parseDocument(source, "SKILL.md"))),
  },
  "role files": {
    pieces: FRONT_MATTER,
    parse: (text) => parseRole(withFrontMatter(text), "role.md", { tools: ["read"], models: [] }),
  },
  "command templates": {
    pieces: pieces("$  $1  $0  $ARGUMENTS  [  ]  {  }  !`  `  \"  '  ·  \n  a  1"),
    parse: (text) =>
      Promise.all([
        fill(text, { typed: "one 'two three'", variables: new Map() }, async (command) => command),
        fill("$1 !`echo $2`", { typed: text, variables: new Map() }, async (command) => command),
      ]),
  },
  "a hook's answers": {
    pieces: pieces('{  }  [  ]  "decision":  "block"  "hookSpecificOutput":  "permissionDecision"  :  ,  null  ·  a'),
    parse(stdout) {
      try {
        return answerOf("PreToolUse", { code: 0, stdout, stderr: "" });
      } catch (error) {
        return expect(String(error)).toContain("its output");
      }
    },
  },
  "dotenv files": {
    pieces: pieces("A_KEY=  export·  =  \"  '  \n  \r\n  ·  #  a  ://  :  @  /  \\n  <  >"),
    parse: (text) => envEntries(text).map(([name, value]) => secretsIn(name, value)),
  },
  "the shapes of secrets": {
    pieces: pieces(
      "sk-  ghp_  eyJ  .eyJ  .  API_KEY=  =  ://  :  @  -----BEGIN·PRIVATE·KEY-----  -----  aB3  a  \n  ·  \\n  [0m  -",
    ),
    parse: redactShapes,
  },
  goals: { pieces: pieces("-·  *·  1.·  1  [x]  [·]  ·  \t  \n  a  、"), parse: parseGoal },
  "a prompt's mentions": {
    hardest: [["@a", ")"]],
    pieces: pieces('@  @"  "  /  a  .  ,  )  ·  \n  。  ok  please'),
    parse: (text) => [mentionsIn(text), wordToComplete(text, text.length), classify(text)],
  },
  "command output": { pieces: ESCAPES, parse: (text) => [plainText(text), settledOutput(text)] },
  "terminal input": {
    pieces: [...ESCAPES, ...pieces("\x1b[200~  \x1b[201~  \x1b[<  \x1bO  ~  u  M  27  99999999  \x7f  \x01")],
    parse: (text) => new InputDecoder(() => undefined).feed(text),
  },
  patches: {
    pieces: pieces(
      '@@·-1,9·+1,9·@@\n  @@·-  diff·--git·  ---·  +++·  a/  "  \t  \r  \n  +  -  ·  a·b  1  GIT·binary·patch\n',
    ),
    parse: (text) => markWords(parsePatch(text)),
  },
  Markdown: {
    pieces: pieces(
      "```  ```js\n  ~~~  `  *  **  _  [  ]  ](  )  ![  <  >  <a·  |  |-|\n  -·  1.·  #·  \n  \n\n  ·  \t  a  \\  &  http://  @",
    ),
    parse(text) {
      const chunker = new Chunker();
      chunker.append(text);
      return chunker.chunks.map((chunk) => markdownRows(chunk.text, 80));
    },
  },
  "text to wrap": {
    pieces: pieces("a  ·  \t  日  \u0301  👩  \u200d  🇯  \ufe0f  \n  \x1b"),
    parse: (text) => wrap([span(text)], 20),
  },
  "web pages": {
    hardest: [
      ["<p>", "<br>"],
      ["<pre>a", " "],
      ["<a*>", "a"],
    ],
    pieces: pieces(
      '<p>  <div>  </div>  <b>  </b>  <a·href="  ">  <table>  <tr>  <td>  <ol>  <li>  <pre>  <code>  <br>  <svg>  <script>  <a*  <o:p>  <!--  <  &  a  ·  \n  `  *',
    ),
    parse: (text) => markdownOf(text, new URL("https://example.com/"), new AbortController().signal),
  },
  "names in code": { pieces: pieces("a  A  s  1  _  é  É  中  \u0301  ·  ing"), parse: termsOf },
  images: {
    pieces: pieces("\x89PNG\r\n\x1a\n  \xff\xd8\xff  GIF89a  RIFF  WEBP  IEND  IHDR  \0\0\0\x01  \xff"),
    parse(text) {
      const bytes = Buffer.from(text, "latin1");
      const type = imageType(bytes);
      return type && showImage("image", type, bytes, bytes.length);
    },
  },
  "the text of an edit": {
    pieces: pieces("a  b  ·  \t  \n  \r\n  \r  ’  '  \u00a0  {  }"),
    parse(text) {
      const old = text.slice(0, 2000).replaceAll("\t", "    ").replaceAll("’", "'");
      return applyEdits(encode(text), [{ old, new: `${old}x` }]);
    },
  },
  "three-way merges": {
    pieces: pieces("a\n  b\n  \n  a\r\n  a  \r"),
    parse(text) {
      // Only binary files are never merged.
      expect(merge(encode(text), encode(`x\n${text}`), encode(text)) === undefined).toBe(text.includes("\0"));
      return merge(encode(text), encode(text.replaceAll("a", "c")), encode(text.replaceAll("b", "d")));
    },
  },
};
