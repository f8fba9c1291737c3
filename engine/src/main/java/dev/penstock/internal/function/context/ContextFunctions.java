package dev.penstock.internal.function.context;

import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.Option.FOLDS;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;
import static dev.penstock.internal.function.Parameter.TEXT;
import static dev.penstock.internal.type.IntegerType.UINT32;
import static dev.penstock.internal.type.IntegerType.UINT8;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.ConversionFunctions;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.setting.Version;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.ServerIdentity;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What a statement can ask about the server, about itself and about its expressions. */
public final class ContextFunctions {
    public static final List<FunctionRow> ROWS = List.of(
            scalar("currentDatabase", "database", "current_database", "schema")
                    .with(ANY_CASE)
                    .by(arguments -> Constant.of(arguments.environment().currentDatabase())),
            scalar("version").with(ANY_CASE).by(arguments -> Constant.of(Version.CLICKHOUSE)),
            scalar("penstockVersion").by(arguments -> Constant.of(Version.NUMBER)),
            scalar("revision").by(arguments -> new Constant(UINT32, Version.REVISION)),
            scalar("currentUser", "user", "current_user")
                    .with(ANY_CASE)
                    .by(arguments ->
                            Constant.of(arguments.environment().caller().user().name())),
            scalar("queryID", "query_id", "initialQueryID", "initial_query_id")
                    .by(arguments ->
                            Constant.of(arguments.environment().caller().queryId())),
            scalar("hostName", "hostname", "FQDN", "fullHostName", "displayName")
                    .by(arguments -> Constant.of(ServerIdentity.HOST_NAME)),
            scalar("uptime")
                    .by(arguments -> new Constant(
                            UINT32,
                            Duration.ofMillis(
                                            ManagementFactory.getRuntimeMXBean().getUptime())
                                    .toSeconds())),
            inspecting("toTypeName").with(FOLDS).by(arguments -> Constant.of(laidOut(arguments.type(0), ""))),
            inspecting("isNullable")
                    .with(FOLDS)
                    .by(arguments -> truth(arguments.type(0).isNullable())),
            inspecting("isConstant").by(arguments -> truth(arguments.isFolded(0))),
            inspecting("defaultValueOfArgumentType")
                    .with(FOLDS)
                    .by(arguments -> ConversionFunctions.zero(arguments.type(0))),
            scalar("defaultValueOfTypeName")
                    .takes(TEXT)
                    .by(arguments -> ConversionFunctions.zero(Parser.type(arguments.constantText(0)))),
            inspecting("identity").by(arguments -> arguments.get(0)),
            inspecting("materialize")
                    .by(arguments -> new Template(arguments.type(0), Template.Form.VOLATILE, "{0}", arguments.all())),
            scalar("ignore")
                    .repeated(ANY)
                    .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                    .by(arguments -> truth(false)),
            scalar("indexHint")
                    .repeated(ANY)
                    .with(SEES_NULLS, SEES_LOW_CARDINALITY, FOLDS)
                    .by(arguments -> truth(true)));

    private ContextFunctions() {}

    private static FunctionRow.Builder inspecting(String name) {
        return scalar(name).takes(ANY).with(SEES_NULLS, SEES_LOW_CARDINALITY);
    }

    /** Each element of a named tuple has a line of its own. */
    private static String laidOut(Type type, String indent) {
        if (type instanceof TupleType tuple) {
            String inner = tuple.isNamed() ? indent + "    " : indent;
            return IntStream.range(0, tuple.elements().size())
                    .mapToObj(i -> (tuple.isNamed()
                                    ? "\n" + inner + Quoting.name(tuple.names().get(i)) + " "
                                    : "")
                            + laidOut(tuple.elements().get(i), inner))
                    .collect(joining(tuple.isNamed() ? "," : ", ", "Tuple(", ")"));
        }
        if (type instanceof MapType map) {
            return "Map(" + laidOut(map.key(), indent) + ", " + laidOut(map.value(), indent) + ")";
        }
        return type instanceof ArrayType array ? "Array(" + laidOut(array.element(), indent) + ")" : type.toString();
    }

    private static Term truth(boolean value) {
        return new Constant(UINT8, value ? 1L : 0L);
    }
}
