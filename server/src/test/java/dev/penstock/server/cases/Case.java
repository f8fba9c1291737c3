package dev.penstock.server.cases;

import java.util.ArrayList;
import java.util.List;

/** A case of a {@code .cases} file. The format is described in docs/testing.md. */
record Case(String name, int line, List<Step> steps) {
    /**
     * One step.
     *
     * @param expected null where the step has no expect block
     */
    record Step(String verb, List<String> arguments, int line, List<String> body, List<String> expected) {}

    static List<Case> parse(String text) {
        List<String> lines = List.of(text.split("\n", -1));
        List<Case> cases = new ArrayList<>();
        List<Step> steps = null;
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (line.startsWith("=== ")) {
                steps = new ArrayList<>();
                cases.add(new Case(line.substring(4).strip(), i + 1, steps));
            } else if (line.startsWith("--- ")) {
                boolean expects = line.equals("--- expect");
                if (steps == null || (expects && steps.isEmpty())) {
                    throw new IllegalArgumentException("Line " + (i + 1) + " belongs to no case or step: " + line);
                }
                List<String> block = blockAfter(lines, i);
                if (expects) {
                    Step last = steps.remove(steps.size() - 1);
                    steps.add(new Step(last.verb(), last.arguments(), last.line(), last.body(), block));
                } else {
                    List<String> words = List.of(line.substring(4).strip().split("\\s+", -1));
                    steps.add(new Step(words.get(0), words.subList(1, words.size()), i + 1, block, null));
                }
            }
        }
        return cases;
    }

    /** Without the empty lines at the end. */
    static List<String> trimmed(List<String> lines) {
        int end = lines.size();
        while (end > 0 && lines.get(end - 1).isEmpty()) {
            end--;
        }
        return lines.subList(0, end);
    }

    private static List<String> blockAfter(List<String> lines, int heading) {
        return trimmed(lines.subList(heading + 1, lines.size()).stream()
                .takeWhile(line -> !line.startsWith("=== ") && !line.startsWith("--- "))
                .toList());
    }
}
