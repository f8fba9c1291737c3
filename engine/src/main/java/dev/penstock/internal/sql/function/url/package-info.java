/** Functions of URLs. As in ClickHouse, they take any text and do not validate it. */
@NullMarked
package dev.penstock.internal.sql.function.url;

import org.jspecify.annotations.NullMarked;
