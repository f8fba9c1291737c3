package dev.penstock.internal.sql.syntax;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SOURCE or the LAYOUT of a dictionary, or one of their parameters. It has either a value, as in {@code TABLE 't'}, or
 * parameters of its own, as in {@code HEADER (NAME 'a' VALUE 'b')}.
 *
 * @param name in upper case
 * @param isQuoted whether the value was written as a string
 */
public record DictionaryClause(
        String name, @Nullable String value, boolean isQuoted, List<DictionaryClause> parameters) {
    /** Stands as a value until CREATE puts the name of the database in its place. */
    public static final String CURRENT_DATABASE = "currentDatabase()";

    public static DictionaryClause of(String name, List<DictionaryClause> parameters) {
        return new DictionaryClause(name, null, false, List.copyOf(parameters));
    }

    public Optional<DictionaryClause> find(String parameter) {
        return parameters.stream().filter(each -> each.name.equals(parameter)).findFirst();
    }

    public Optional<String> get(String parameter) {
        return find(parameter).map(DictionaryClause::value);
    }

    public String require(String parameter) {
        return get(parameter)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.INCORRECT_DICTIONARY_DEFINITION, name + " needs " + parameter + " with a value"));
    }

    /** A copy that has the parameter, with this string unless it had a value. */
    public DictionaryClause withDefault(String parameter, String text) {
        return find(parameter).isPresent()
                ? this
                : of(
                        name,
                        Stream.concat(
                                        parameters.stream(),
                                        Stream.of(new DictionaryClause(parameter, text, true, List.of())))
                                .toList());
    }

    /** Refuses any other parameter by name. */
    public void requireOnly(String... known) {
        for (DictionaryClause parameter : parameters) {
            if (!List.of(known).contains(parameter.name)) {
                throw PenstockException.unsupported("The parameter " + parameter.name + " of " + name);
            }
        }
    }

    /** A copy with each value, at any depth, replaced by a function of its parameter's name and itself. */
    public DictionaryClause mapValues(BinaryOperator<String> change) {
        if (value == null) {
            return of(
                    name,
                    parameters.stream().map(each -> each.mapValues(change)).toList());
        }
        String changed = change.apply(name, value);
        return changed.equals(value) ? this : new DictionaryClause(name, changed, true, List.of());
    }

    /** Without the values, which may be secret. */
    @Override
    public String toString() {
        return name;
    }
}
