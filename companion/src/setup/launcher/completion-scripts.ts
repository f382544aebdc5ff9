// Each script asks yah about the words typed so far, so it never goes out of date and costs a new shell nothing.
// The answer is a line for each candidate: the word, a tab and its description. With none, the shell offers files.
export const COMPLETION_SCRIPTS = {
  bash: `function _yah {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do printf -v word %q "$word"; COMPREPLY+=("$word"); done \\
    < <(yah completion --suggest -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _yah yah`,

  zsh: `function _yah {
  local -a found=(\${(f)"$(yah completion --suggest -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then found=("\${(@)\${(@)found//:/\\\\:}/$'\\t'/:}"); _describe yah found; else _files; fi
}
if (( $+functions[compdef] )); then compdef _yah yah; fi`,

  fish: `function __yah_complete
  set -l typed (commandline -opc) (commandline -ct)
  set -l found (yah completion --suggest -- $typed[2..] 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path $typed[-1]; end
end
complete -c yah -f -a '(__yah_complete)'`,

  powershell: `Register-ArgumentCompleter -Native -CommandName yah -ScriptBlock {
  param($word, $line, $cursor)
  $typed = @($line.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
  yah completion --suggest '--' @typed "$word " 2>$null | ForEach-Object {
    $text, $about = $_ -split "\`t"
    $quoted = if ($text -match '^[\\w.=-]+$') { $text } else { "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'" }
    [Management.Automation.CompletionResult]::new($quoted, $text, 'ParameterValue', "$about ")
  }
}`,
};
