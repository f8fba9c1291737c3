package dev.penstock.internal.differential;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.FunctionDefinition.Option;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.Signature;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes calls whose arguments fit a row of the function table. Some results become arguments in their turn. Each call
 * has its own draws and its own place among those results, so that mending one answer changes few later calls.
 */
final class RandomExpressions {
    /** Their values depend on the moment, the server or chance. */
    private static final Pattern UNREPEATABLE = Pattern.compile(
            "(?i)(rand|generate|now|today|yesterday|current|dict|sleep|arrayShuffle|arrayRandom).*|enabled(Roles|Profiles)|default(Roles|Profiles)|hostName|query_?ID|version|database|schema|user|uptime|UTC_?timestamp");

    private static final int LONGEST_REUSED = 70;
    private static final int MOST_REUSED = 400;

    private record Typed(String sql, Type type) {}

    private final Random seeds;
    private final Pattern containing;
    private final Random random = new Random(0);
    private final List<FunctionDefinition> rows;
    private final List<Typed> columns;
    private final List<Typed> constants;
    private final Typed[] calls = new Typed[MOST_REUSED];

    RandomExpressions(long seed, Pattern functions, Pattern containing, Function<String, Type> typer) {
        this.seeds = new Random(seed);
        this.containing = containing;
        this.rows = BuiltInFunctions.TABLE.rows().stream()
                .filter(row -> !row.has(Option.AGGREGATE)
                        && !UNREPEATABLE.matcher(row.name()).matches()
                        && functions.matcher(row.name()).matches())
                .toList();
        this.columns = Samples.fields().stream()
                .map(field -> new Typed(field.name(), field.type()))
                .toList();
        this.constants = Samples.CONSTANTS.stream()
                .map(sql -> new Typed(sql, typer.apply(sql)))
                .toList();
        Arrays.setAll(calls, place -> columns.get(place % columns.size()));
    }

    String next() {
        return Stream.generate(this::anyCall)
                .filter(containing.asPredicate())
                .findFirst()
                .orElseThrow();
    }

    private String anyCall() {
        random.setSeed(seeds.nextLong());
        FunctionDefinition row = pick(rows);
        Signature signature = row.signature();
        List<ParameterType> parameters = new ArrayList<>(signature.required());
        int optional = random.nextInt(signature.optional().size() + 1);
        parameters.addAll(signature.optional().subList(0, optional));
        if (signature.repeated() != null && optional == signature.optional().size()) {
            parameters.addAll(Collections.nCopies(random.nextInt(3), signature.repeated()));
        }
        List<String> arguments = new ArrayList<>(
                row.has(Option.HIGHER_ORDER) && random.nextInt(4) > 0 ? List.of(pick(Samples.LAMBDAS)) : List.of());
        for (int i = 0; i < parameters.size(); i++) {
            arguments.add(argument(parameters.get(i), i == 0 ? 1 : 5));
        }
        return row.name() + "(" + String.join(", ", arguments) + ")";
    }

    /** All the rows, or one, so that a row which fails does not hide the others. */
    String nextFilter() {
        return seeds.nextInt(3) > 0 ? "1" : "id = " + seeds.nextInt(Samples.ROWS);
    }

    void reuse(String sql, Type type) {
        if (sql.length() <= LONGEST_REUSED) {
            calls[Math.floorMod(sql.hashCode(), MOST_REUSED)] = new Typed(sql, type);
        }
    }

    private String argument(ParameterType parameter, int constantsInTen) {
        int draw = random.nextInt(10);
        long choices = random.nextLong();
        return Stream.of(draw < constantsInTen ? constants : draw < 8 ? columns : List.of(calls), columns, constants)
                .flatMap(pool -> {
                    // A shuffle, and not a pick among those that fit, which any change in the pool would move.
                    List<Typed> shuffled = new ArrayList<>(pool);
                    Collections.shuffle(shuffled, new Random(choices));
                    return shuffled.stream();
                })
                // No parameter names a Dynamic or a Variant, but most take one.
                .filter(typed -> typed.type().isDynamic()
                        || parameter.accepts().test(typed.type().bare()))
                .findFirst()
                .map(Typed::sql)
                .orElse("NULL");
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
