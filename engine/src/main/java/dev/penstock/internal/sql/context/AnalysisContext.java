package dev.penstock.internal.sql.context;

import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What the analyzer needs from the rest of the engine: tables, settings and the statement's time. */
public interface AnalysisContext extends FunctionContext {
    /** The name must include its database. */
    TableInput open(TableName table, boolean isFinal);

    /** Empty if the name is not that of an ordinary view. */
    Optional<TableInput> openView(TableName view, Supplier<Map<String, Term>> parameters);

    TableInput openTopic(KafkaTableFunction call);

    TableInput openFiles(FileFunctionCall call);

    TableInput openMerge(TablePattern pattern);

    TableInput openCluster(ClusterFunction call);

    /** The name with its database. Only a session's own statement can mean a temporary table. */
    default TableName resolve(TableName name) {
        return name.in(currentDatabase());
    }

    /** The functions of CREATE FUNCTION. A stored definition needs none, since it has their bodies in place of the calls. */
    default UserFunctions userFunctions() {
        return new UserFunctions(name -> Optional.empty());
    }

    /** Refuses the SETTINGS of a query where the user may not give them. */
    default void requireAllowed(SettingsClause settings) {}

    AnalysisContext with(SettingsClause settings);
}
