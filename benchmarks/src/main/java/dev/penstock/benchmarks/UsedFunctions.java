package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import dev.penstock.benchmarks.rig.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the functions that files with SQL in them call. */
final class UsedFunctions {
    private static final Pattern CALL = Pattern.compile("\\b(\\w++)\\(");

    /** The functions that SQL calls without naming them. */
    private static final Pattern OPERATORS = Pattern.compile(
            "plus|minus|multiply|divide|modulo|negate|and|or|not|(notE|e)quals|(less|greater)(OrEquals)?|in|notIn|i?like"
                    + "|notI?Like|is(Not)?Null|array|arrayElement|tuple|tupleElement|multiIf|caseWithExpression|CAST");

    private static final String COMBINATORS =
            "(If|Distinct|Array|Map|ForEach|OrNull|OrDefault|State|SimpleState|Merge)*";

    private UsedFunctions() {}

    /** An alias, or an aggregate with combinators, counts as the function that it stands for. */
    static Set<String> in(List<Path> paths, Endpoint penstock) throws IOException, InterruptedException {
        Set<String> called = calledNames(paths);
        Set<String> used = new HashSet<>();
        for (String line : penstock.run(
                        "SELECT name, if(alias_to = '', name, alias_to), is_aggregate, case_insensitive FROM system.functions")
                .lines()
                .toList()) {
            List<String> fields = Splitter.on('\t').splitToList(line);
            Pattern spellings = Pattern.compile(
                    Pattern.quote(fields.get(0)) + (fields.get(2).equals("1") ? COMBINATORS : ""),
                    fields.get(3).equals("1") ? Pattern.CASE_INSENSITIVE : 0);
            if (OPERATORS.matcher(fields.get(0)).matches() || called.stream().anyMatch(spellings.asMatchPredicate())) {
                used.add(fields.get(1));
            }
        }
        return used;
    }

    private static Set<String> calledNames(List<Path> paths) throws IOException {
        Set<String> names = new HashSet<>();
        for (Path file : MoreFiles.fileTraverser().breadthFirst(paths)) {
            if (!Files.isDirectory(file)) {
                CALL.matcher(Files.readString(file, ISO_8859_1)).results().forEach(call -> names.add(call.group(1)));
            }
        }
        return names;
    }
}
