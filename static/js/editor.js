// CodeMirror, reduced to the few things that qlab/page/panels/editor.py asks of it.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { unifiedMergeView } from "@codemirror/merge";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter, tagHighlighter, tags } from "@lezer/highlight";

const definitions = tagHighlighter([
  { tag: tags.function(tags.definition(tags.variableName)), class: "tok-function" },
]);

provided.createEditor = createEditor;

function createEditor(parent, onEdit, onApply, onLeave) {
  const changes = new Compartment();
  const states = new Map(); // each file keeps its own cursor and undo history
  const view = new EditorView({ parent });
  const key = (name, action) => ({ key: name, run: () => (action(), true) });
  let shown;

  const extensions = (readOnly) => [
    keymap.of([key("Mod-Enter", onApply), key("Ctrl-Enter", onApply), ...searchKeymap]),
    keymap.of([key("Escape", onLeave), indentWithTab, ...defaultKeymap, ...historyKeymap]),
    [lintGutter(), lineNumbers(), highlightActiveLine(), history(), search({ top: true })],
    [python(), indentUnit.of("    "), indentOnInput(), bracketMatching()],
    [syntaxHighlighting(classHighlighter), syntaxHighlighting(definitions), changes.of([])],
    EditorState.readOnly.of(readOnly),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Python code. Escape leaves it.", tabindex: "0" }),
    EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
  ];

  return {
    show(name, text, readOnly) {
      if (name !== shown) {
        states.set(shown, view.state);
        view.setState(states.get(name) ?? EditorState.create({ doc: text, extensions: extensions(readOnly) }));
        shown = name;
      }
      if (view.state.doc.toString() !== text) {
        view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
      }
    },
    goTo(number) {
      const { from } = view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
      view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    },
    mark(number, message) {
      const { doc } = view.state;
      const line = number > 0 && doc.line(Math.min(number, doc.lines));
      const marks = line ? [{ from: line.from, to: line.to, severity: "error", message }] : [];
      view.dispatch(setDiagnostics(view.state, marks));
      if (line) view.dispatch({ effects: EditorView.scrollIntoView(line.from, { y: "nearest" }) });
    },
    compareWith(original) {
      view.dispatch({ effects: changes.reconfigure([]) });
      if (original) {
        view.dispatch({ effects: changes.reconfigure(unifiedMergeView({ original, mergeControls: false })) });
      }
    },
    focus: () => view.focus(),
  };
}
