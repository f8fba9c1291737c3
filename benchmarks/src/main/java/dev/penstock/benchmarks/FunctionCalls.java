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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The columns and the calls of the function benchmark, from the signatures and from {@code functions.txt}. */
final class FunctionCalls {
    private static final Pattern FIELDS = Pattern.compile(" {2,}");
    private static final Pattern OPTIONAL = Pattern.compile("\\[[^]]*](, )?");
    private static final String DATABASE = "{database}";
    private static final String GROUP = "{group}";

    private final Map<String, List<String>> objects = new LinkedHashMap<>();
    private final Map<String, List<String>> columns = new LinkedHashMap<>();
    private final Map<String, List<String>> parameters = new LinkedHashMap<>();
    private final Map<Pattern, List<String>> calls = new LinkedHashMap<>();

    FunctionCalls() throws IOException {
        Map<String, List<String>> listed = new LinkedHashMap<>();
        Map<String, Map<String, List<String>>> sections =
                Map.of("[objects]", objects, "[columns]", columns, "[parameters]", parameters, "[calls]", listed);
        Map<String, List<String>> section = columns;
        for (String line : Resources.readLines(Resources.getResource(FunctionCalls.class, "functions.txt"), UTF_8)) {
            if (sections.containsKey(line)) {
                section = sections.get(line);
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                List<String> fields = List.of(FIELDS.split(line));
                section.put(fields.get(0), fields.subList(1, fields.size()));
            }
        }
        listed.forEach((names, arguments) -> calls.put(Pattern.compile(names), arguments));
    }

    /** The statements that make the table {@code data} in a database, and whatever else the calls read. */
    List<String> setUp(String database, long rows) {
        String selected = columns.entrySet().stream()
                .map(column -> column.getValue().get(0) + " AS " + column.getKey())
                .collect(joining(", "));
        return Stream.concat(
                        objects.keySet().stream().map(statement -> statement.replace(DATABASE, database)),
                        Stream.of(
                                "CREATE TABLE %s.data ENGINE = MergeTree ORDER BY tuple() AS SELECT %s FROM (SELECT number, intHash64(number) AS h FROM numbers(%d))"
                                        .formatted(database, selected, rows),
                                // A merge would take CPU time from the calls that happen to run beside it.
                                "SYSTEM STOP MERGES " + database + ".data"))
                .toList();
    }

    /**
     * The calls that the file lists for a function, or else one for each signature whose parameters the file knows.
     *
     * @param syntax as system.functions gives it
     */
    List<String> of(String name, String syntax, String database) {
        return listed(name)
                .orElseGet(() -> Pattern.compile("(^| or )" + name + "\\(")
                        .splitAsStream(syntax)
                        .skip(1)
                        .flatMap(signature -> arguments(signature).stream())
                        .distinct())
                .map(arguments -> name + arguments.replace(DATABASE, database))
                .toList();
    }

    private Optional<Stream<String>> listed(String name) {
        for (Map.Entry<Pattern, List<String>> line : calls.entrySet()) {
            Matcher matcher = line.getKey().matcher(name);
            if (matcher.matches()) {
                return Optional.of(line.getValue().stream()
                        .map(text -> text.contains(GROUP) ? text.replace(GROUP, matcher.group(1)) : text));
            }
        }
        return Optional.empty();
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
