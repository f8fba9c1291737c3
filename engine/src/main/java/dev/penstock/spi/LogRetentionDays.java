package dev.penstock.spi;

/**
 * For how many days a node keeps the rows of {@code system.query_log} and {@code system.part_log}. 0 turns a log off.
 */
public record LogRetentionDays(int queryDays, int partDays) {
    public static final LogRetentionDays DEFAULT = new LogRetentionDays(30, 30);
    public static final LogRetentionDays OFF = new LogRetentionDays(0, 0);

    public LogRetentionDays withQueryDays(int days) {
        return new LogRetentionDays(days, partDays);
    }

    public LogRetentionDays withPartDays(int days) {
        return new LogRetentionDays(queryDays, days);
    }
}
