package dev.penstock.spi.iceberg;

import dev.penstock.spi.User;
import java.util.List;

/** The tables with {@code iceberg = 1}, as a user may see them. A reader gets whole files, so only whole tables count. */
public interface IcebergTables {
    /** The databases that the user may see, also those without such a table. */
    List<String> databases(User user);

    /** The tables of a database that the user may load. */
    List<String> tables(User user, String database);

    /** Refuses a table that is missing, or that the user may not load. */
    void require(User user, String database, String table);

    /** The table's parts in all shards, at the latest commit. They stay for the table's snapshot lifetime. */
    IcebergSnapshot load(User user, String database, String table);
}
