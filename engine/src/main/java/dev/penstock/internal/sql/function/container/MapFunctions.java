package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.HIGHER_ORDER;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.MAP;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TUPLE;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.BiFunction;

/** The functions on maps. A map is an ordered array of entries, in which a key may repeat. */
public final class MapFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("mapKeys").takes(MAP).by(arguments -> ContainerTerms.column(arguments.get(0), 0)),
            scalar("mapValues").takes(MAP).by(arguments -> ContainerTerms.column(arguments.get(0), 1)),
            scalar("mapFromArrays", "map_from_arrays")
                    .takes(ARRAY, ARRAY)
                    .with(ANY_CASE)
                    .by(MapFunctions::fromArrays),
            scalar("mapConcat").takes(MAP).repeated(MAP).by(MapFunctions::concat),
            scalar("concat").takes(MAP, MAP).repeated(MAP).by(MapFunctions::concat),
            scalar("mapUpdate").takes(MAP, MAP).by(MapFunctions::update),
            combining("mapAdd", 1),
            combining("mapSubtract", -1),
            combiningArrays("mapAdd"),
            combiningArrays("mapSubtract"),
            over("mapFilter", (map, each) -> Terms.retyped(each.filtered(), map.type())),
            over("mapExists", (map, each) -> Terms.condition("list_contains({0}, true)", each.flags())),
            over("mapAll", (map, each) -> Terms.condition("NOT list_contains({0}, false)", each.flags())),
            over("mapApply", (map, each) -> apply(each)),
            sort("mapSort", false),
            sort("mapReverseSort", true),
            like("mapContainsKeyLike", 0, false),
            like("mapContainsValueLike", 1, false),
            like("mapExtractKeyLike", 0, true),
            like("mapExtractValueLike", 1, true));

    private MapFunctions() {}

    private static Term concat(Arguments arguments) {
        return Terms.retyped(ArrayFunctions.concat(arguments.all()), Supertypes.of(arguments.types()));
    }

    private static Term fromArrays(Arguments arguments) {
        Type key = ((ArrayType) arguments.type(0)).element();
        MapType type = new MapType(key.isNullable() ? key.bare() : key, ((ArrayType) arguments.type(1)).element());
        Term map = ContainerTerms.zip(type, arguments.all());
        return key.isNullable()
                ? ContainerTerms.failingIf(
                        Terms.condition("list_position({0}, NULL) IS NOT NULL", arguments.get(0)),
                        BAD_ARGUMENTS,
                        "A key of a Map cannot be NULL",
                        map)
                : map;
    }

    /** The entries that stay come first, and then all of the second map. */
    private static Term update(Arguments arguments) {
        Term map = ContainerTerms.withoutLowCardinality(arguments.get(0));
        Term changes = ContainerTerms.withoutLowCardinality(arguments.get(1));
        if (!map.type().equals(changes.type())) {
            throw arguments.illegalTypes();
        }
        Term stays = Terms.lambda(
                ContainerTerms.element(map),
                entry -> Terms.condition(
                        "NOT list_contains({0}, {1})", ContainerTerms.column(changes, 0), Terms.element(entry, 0)));
        return Terms.sql(map.type(), "list_filter({0}, {1?}) || {2}", map, stays, changes);
    }

    /** Adds all values, each times the sign, to the first that its key has in the first map. The keys come out sorted. */
    private static FunctionDefinition combining(String name, int sign) {
        return scalar(name).takes(MAP, MAP).repeated(MAP).by(arguments -> {
            List<Term> maps = ContainerTerms.unified(arguments.all());
            MapType given = (MapType) maps.get(0).type();
            if (!given.value().isInteger() && given.value().kind() != TypeKind.FLOAT) {
                throw arguments.illegalTypes();
            }
            MapType type = new MapType(given.key(), ArrayMathFunctions.sumType(ContainerTerms.column(maps.get(0), 1)));
            return arguments.call("mapSort", KernelCall.of(type, input -> totals(input, sign), maps));
        });
    }

    /** Each map is given as a tuple of its keys and its values. */
    private static FunctionDefinition combiningArrays(String name) {
        return scalar(name).takes(TUPLE, TUPLE).repeated(TUPLE).by(arguments -> {
            if (arguments.types().stream()
                    .anyMatch(pair -> ((TupleType) pair).elements().size() != 2)) {
                throw arguments.illegalTypes();
            }
            List<Term> maps = arguments.all().stream()
                    .map(pair -> arguments.call("mapFromArrays", Terms.element(pair, 0), Terms.element(pair, 1)))
                    .toList();
            return keysAndValues(arguments.call(name, maps));
        });
    }

    /** A tuple of two arrays. */
    static Term keysAndValues(Term map) {
        return Terms.let(
                map, once -> Terms.tuple(List.of(ContainerTerms.column(once, 0), ContainerTerms.column(once, 1))));
    }

    private static Column totals(KernelInput input, int sign) {
        ConcatenatedArrayElements entries = new ConcatenatedArrayElements(input);
        List<Column> fields = ((TupleColumn) entries.values()).elements();
        Column values = fields.get(1);
        // For each key, one more than the entry that holds its total.
        ElementCounts holders = new ElementCounts(fields.get(0));
        // Floats are held as their bits.
        long[] totals = new long[values.size()];
        Column column =
                values instanceof LongColumn ? new LongColumn(totals) : DoubleColumn.ofBits(new LongColumn(totals));
        ElementSelection firsts =
                new ElementSelection(new TupleColumn(List.of(fields.get(0), column)), input.rowCount());
        for (int row = 0; row < input.rowCount(); row++) {
            holders.clear();
            for (int map = 0; map < input.argumentCount(); map++) {
                for (int i = entries.start(map, row); i < entries.end(map, row); i++) {
                    boolean isFirst = holders.get(i) == 0;
                    if (isFirst) {
                        holders.set(i, i + 1);
                        firsts.add(i);
                    }
                    int holder = holders.get(i) - 1;
                    int factor = map == 0 && isFirst ? 1 : sign;
                    if (values instanceof DoubleColumn floats) {
                        double added = floats.getDouble(i) * factor;
                        totals[holder] = Double.doubleToRawLongBits(
                                isFirst ? added : Double.longBitsToDouble(totals[holder]) + added);
                    } else {
                        totals[holder] += ((LongColumn) values).getLong(i) * factor;
                    }
                }
            }
            firsts.endRow();
        }
        return firsts.build(input.resultType());
    }

    private static FunctionDefinition over(String name, BiFunction<Term, LambdaApplication, Term> function) {
        return scalar(name)
                .takes(MAP)
                .with(HIGHER_ORDER)
                .by(arguments -> function.apply(arguments.get(0), LambdaApplication.requiringLambda(arguments)));
    }

    private static Term apply(LambdaApplication each) {
        if (!(each.lambda().type() instanceof TupleType pair && pair.elements().size() == 2)) {
            throw new PenstockException(BAD_ARGUMENTS, "The lambda of mapApply must give a tuple of a key and a value");
        }
        MapType type = new MapType(pair.elements().get(0), pair.elements().get(1));
        return Terms.retyped(
                Terms.mapElements(
                        each.results(),
                        entry -> Terms.tuple(type.entry(), List.of(Terms.element(entry, 0), Terms.element(entry, 1)))),
                type);
    }

    private static FunctionDefinition sort(String name, boolean descending) {
        return scalar(name)
                .takes(MAP)
                .with(HIGHER_ORDER)
                .by(arguments -> Terms.retyped(LambdaApplication.of(arguments).sorted(descending), arguments.type(0)));
    }

    private static FunctionDefinition like(String name, int side, boolean extracts) {
        return scalar(name).takes(MAP, TEXT).with(DROPS_LOW_CARDINALITY).by(arguments -> {
            Term map = ContainerTerms.withoutLowCardinality(arguments.get(0));
            Term test = Terms.lambda(
                    ContainerTerms.element(map),
                    entry -> arguments.call("like", Terms.element(entry, side), arguments.get(1)));
            Term matching = Terms.sql(map.type(), "list_filter({0}, {1?})", map, test);
            return extracts ? matching : Terms.condition("len({0}) > 0", matching);
        });
    }
}
