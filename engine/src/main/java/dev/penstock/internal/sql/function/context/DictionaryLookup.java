package dev.penstock.internal.sql.function.context;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A dictionary or a Join table, and the terms that find a row in it: the key's columns, and then the point in a range. */
record DictionaryLookup(Dictionary dictionary, List<Term> key) {
    /** The dictionary that the first argument names. */
    static Dictionary dictionary(Arguments arguments) {
        Dictionary dictionary = arguments.environment().dictionary(arguments.constantText(0));
        if (dictionary.structure().matching() == DictionaryStructure.Matching.JOIN_KEY) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    SqlQuoting.name(arguments.constantText(0)) + " is a Join table. Use joinGet");
        }
        return dictionary;
    }

    /** @param given the key, as one value or a tuple, and for a dictionary of ranges then the point */
    static DictionaryLookup of(Dictionary dictionary, List<Term> given) {
        DictionaryStructure structure = dictionary.structure();
        if (given.size() != (structure.hasRanges() ? 2 : 1)) {
            throw new PenstockException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    structure.hasRanges()
                            ? "The dictionary has ranges, so a point in a range must follow the key"
                            : "The dictionary has no ranges, so it takes only a key. Give several columns as a tuple");
        }
        List<Term> elements = given.get(0).type() instanceof TupleType tuple
                ? IntStream.range(0, tuple.elements().size())
                        .mapToObj(i -> element(given.get(0), i))
                        .toList()
                : List.of(given.get(0));
        if (elements.size() != structure.keyCount()) {
            throw new PenstockException(
                    ErrorCode.TYPE_MISMATCH,
                    "The dictionary's key has " + structure.keyCount() + " columns, not " + elements.size());
        }
        if (structure.matching() == DictionaryStructure.Matching.LONGEST_PREFIX) {
            return new DictionaryLookup(dictionary, List.of(address(elements.get(0))));
        }
        List<Term> key = new ArrayList<>(converted(elements, structure));
        if (structure.hasRanges()) {
            Type bound = structure.fields().get(structure.keyCount()).type().bare();
            // A point is not narrowed, since it would wrap into some range.
            key.add(cast(
                    bound.isInteger() && !bound.equals(IntegerType.UINT64) ? IntegerType.INT64 : bound, given.get(1)));
        }
        return new DictionaryLookup(dictionary, key);
    }

    /** An integer is not narrowed to the key's type, since it would wrap and find another key. */
    static List<Term> converted(List<Term> elements, DictionaryStructure structure) {
        List<Term> key = new ArrayList<>();
        for (int i = 0; i < elements.size(); i++) {
            Term element = elements.get(i);
            Type type = structure.fields().get(i).type().bare();
            key.add(type.isInteger() && element.type().bare().isInteger() ? element : cast(type, element));
        }
        return key;
    }

    private static Term cast(Type type, Term term) {
        return Casts.to(term.type().isNullable() ? type.nullable() : type, term);
    }

    private static Term address(Term term) {
        Type type = term.type().bare();
        if (type.kind() == TypeKind.IPV4
                || type.kind() == TypeKind.IPV6
                || type.equals(IntegerType.UINT32)
                || type.equals(new FixedStringType(16))) {
            return term;
        }
        throw new PenstockException(
                ErrorCode.TYPE_MISMATCH,
                "The key of an IP_TRIE dictionary must be IPv4, IPv6, UInt32 or FixedString(16), not " + type);
    }

    /** A key that is written as a tuple need not be built as one. */
    private static Term element(Term tuple, int index) {
        return Terms.source(tuple) instanceof Call call
                        && call.name().equals("tuple")
                        && !call.traits().isVolatile()
                        && !call.traits().hasSubquery()
                ? Terms.source(call.arguments().get(index))
                : Terms.element(tuple, index);
    }

    /** The index of an attribute. The network that an address has matched counts as one. */
    int field(String name, ErrorCode ifMissing) {
        DictionaryStructure structure = dictionary.structure();
        List<String> names = (structure.matching() == DictionaryStructure.Matching.LONGEST_PREFIX
                        ? structure.fields()
                        : structure.attributes())
                .stream().map(Field::name).toList();
        if (!names.contains(name)) {
            throw new PenstockException(
                    ifMissing, "There is no attribute " + SqlQuoting.name(name) + Suggestions.hint(name, names));
        }
        return structure.indexOf(name);
    }

    Type type(int field) {
        return dictionary.structure().fields().get(field).type();
    }

    Term has() {
        return KernelCall.of(
                IntegerType.UINT8,
                input -> {
                    int[] rows = dictionary.find(input.columns());
                    return LongColumn.of(rows.length, i -> rows[i] == Dictionary.ABSENT ? 0 : 1);
                },
                key);
    }

    Term get(int field) {
        return KernelCall.of(type(field), input -> dictionary.get(field, dictionary.find(input.columns())), key);
    }

    /** With another value for the keys that the dictionary lacks. */
    Term getOr(int field, Constant fallback) {
        ColumnKernel kernel = input -> {
            int[] rows = dictionary.find(input.columns());
            Column values = Column.of(fallback.type());
            values.addAll(NullableColumn.asType(fallback.type(), dictionary.get(field, rows)), 0, rows.length);
            values.append(fallback.value());
            for (int i = 0; i < rows.length; i++) {
                rows[i] = rows[i] == Dictionary.ABSENT ? rows.length : i;
            }
            return values.take(rows);
        };
        return KernelCall.of(fallback.type(), kernel, key);
    }
}
