package dev.penstock.internal.sql.function.context;

import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.FOLDS_TO_CONSTANT;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.internal.base.access.UserIdentity;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.ConversionFunctions;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.print.TypeNamePrinter;
import dev.penstock.spi.ReleaseVersion;
import dev.penstock.spi.ServerIdentity;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Function;

/** What a statement can ask about the server, about itself and about its expressions. */
public final class ContextFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("currentDatabase", "database", "current_database", "schema")
                    .with(ANY_CASE)
                    .by(arguments -> Constant.of(arguments.environment().currentDatabase())),
            scalar("version").with(ANY_CASE).by(arguments -> Constant.of(ReleaseVersion.CLICKHOUSE)),
            scalar("penstockVersion").by(arguments -> Constant.of(ReleaseVersion.NUMBER)),
            scalar("revision").by(arguments -> new Constant(UINT32, ReleaseVersion.REVISION)),
            scalar("currentUser", "user", "current_user")
                    .with(ANY_CASE)
                    .by(arguments ->
                            Constant.of(arguments.environment().identity().user())),
            namesOfUser("currentRoles", UserIdentity::currentRoles),
            namesOfUser("enabledRoles", UserIdentity::enabledRoles),
            namesOfUser("defaultRoles", UserIdentity::defaultRoles),
            namesOfUser("enabledProfiles", UserIdentity::profiles),
            scalar("queryID", "query_id", "initialQueryID", "initial_query_id")
                    .by(arguments ->
                            Constant.of(arguments.environment().caller().queryId())),
            scalar("hostName", "hostname", "FQDN", "fullHostName", "displayName")
                    .by(arguments -> Constant.of(ServerIdentity.HOST_NAME)),
            scalar("uptime").by(arguments -> {
                arguments.environment().preventCaching();
                return new Constant(UINT32, ManagementFactory.getRuntimeMXBean().getUptime() / 1000);
            }),
            inspecting("toTypeName")
                    .with(FOLDS_TO_CONSTANT)
                    .by(arguments -> Constant.of(TypeNamePrinter.shown(
                            arguments.type(0), arguments.environment().settings()))),
            inspecting("isNullable")
                    .with(FOLDS_TO_CONSTANT)
                    .by(arguments -> truth(arguments.type(0).isNullable())),
            inspecting("isConstant").by(arguments -> truth(arguments.isConstantInClickHouse(0))),
            inspecting("defaultValueOfArgumentType")
                    .with(FOLDS_TO_CONSTANT)
                    .by(arguments -> ConversionFunctions.zero(arguments.type(0))),
            scalar("defaultValueOfTypeName")
                    .takes(TEXT)
                    .by(arguments -> ConversionFunctions.zero(namedType(arguments))),
            inspecting("identity").by(arguments -> arguments.get(0)),
            inspecting("materialize")
                    .by(arguments -> new Template(arguments.type(0), Template.Form.VOLATILE, "{0}", arguments.all())),
            scalar("ignore")
                    .repeated(ANY)
                    .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                    .by(arguments -> truth(false)),
            scalar("indexHint")
                    .repeated(ANY)
                    .with(SEES_NULLS, SEES_LOW_CARDINALITY, FOLDS_TO_CONSTANT)
                    .by(arguments -> truth(true)));

    private ContextFunctions() {}

    private static FunctionDefinition namesOfUser(String name, Function<UserIdentity, List<String>> names) {
        return scalar(name)
                .by(arguments -> new Constant(
                        new ArrayType(SimpleType.STRING),
                        names.apply(arguments.environment().identity()).stream()
                                .map(Bytes::of)
                                .toList()));
    }

    private static FunctionDefinition.Builder inspecting(String name) {
        return scalar(name).takes(ANY).with(SEES_NULLS, SEES_LOW_CARDINALITY);
    }

    private static Type namedType(Arguments arguments) {
        Type type = Parser.type(arguments.constantText(0));
        return arguments.environment().makesLegacyStates() ? Parser.type(LegacyLayouts.marked(type.toString())) : type;
    }

    private static Term truth(boolean value) {
        return new Constant(UINT8, value ? 1L : 0L);
    }
}
