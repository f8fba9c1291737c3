package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The columns and the calls of the function benchmark, from the signatures and from {@code functions.txt}. */
final class FunctionCalls {
    private static final Pattern FIELDS = Pattern.compile(" {2,}");
    private static final Pattern OPTIONAL = Pattern.compile("\\[[^]]*](, )?");

    private final Map<String, List<String>> columns = new LinkedHashMap<>();
    private final Map<String, List<String>> parameters = new LinkedHashMap<>();
    private final Map<String, List<String>> calls = new LinkedHashMap<>();

    FunctionCalls() throws IOException {
        Map<String, Map<String, List<String>>> sections =
                Map.of("[columns]", columns, "[parameters]", parameters, "[calls]", calls);
        Map<String, List<String>> section = columns;
        for (String line : Resources.readLines(Resources.getResource(FunctionCalls.class, "functions.txt"), UTF_8)) {
            if (sections.containsKey(line)) {
                section = sections.get(line);
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                List<String> fields = List.of(FIELDS.split(line));
                section.put(fields.get(0), fields.subList(1, fields.size()));
            }
        }
    }

    /** The query that gives the rows to store. */
    String rows(long count) {
        return columns.entrySet().stream()
                .map(column -> column.getValue().get(0) + " AS " + column.getKey())
                .collect(joining(
                        ", ", "SELECT ", " FROM (SELECT number, intHash64(number) AS h FROM numbers(" + count + "))"));
    }

    /**
     * The calls that the file lists for a function, or else one for each signature whose parameters the file knows.
     *
     * @param syntax as system.functions gives it
     */
    List<String> of(String name, String syntax) {
        List<String> argumentLists = calls.entrySet().stream()
                .filter(line -> name.matches(line.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseGet(() -> Pattern.compile("(^| or )" + name + "\\(")
                        .splitAsStream(syntax)
                        .skip(1)
                        .flatMap(signature -> arguments(signature).stream())
                        .distinct()
                        .toList());
        return argumentLists.stream().map(arguments -> name + arguments).toList();
    }

    /** The signature lacks its opening parenthesis. Optional parameters are left out, and so is a repeated one unless it stands alone. */
    private Optional<String> arguments(String signature) {
        List<String> arguments = new ArrayList<>();
        Map<String, Integer> uses = new HashMap<>();
        String rest = OPTIONAL.matcher(signature).replaceAll("");
        while (!rest.equals(")") && (arguments.isEmpty() || !rest.matches("[^,]*\\.\\.\\.\\)"))) {
            // The name of a kind may have commas in it, so the longest name that fits is the right one.
            String text = rest;
            Optional<String> kind = parameters.keySet().stream()
                    .filter(known -> text.matches(Pattern.quote(known) + "[,.)].*"))
                    .max(Comparator.comparingInt(String::length));
            if (kind.isEmpty()) {
                return Optional.empty();
            }
            List<String> choices = parameters.getOrDefault(kind.get(), List.of());
            arguments.add(choices.get((uses.merge(kind.get(), 1, Integer::sum) - 1) % choices.size()));
            rest = rest.substring(kind.get().length()).replaceFirst("^[,. ]+", "");
        }
        return Optional.of("(" + String.join(", ", arguments) + ")");
    }
}
