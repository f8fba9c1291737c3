/** Functions of IP addresses and UUIDs. */
@NullMarked
package dev.penstock.internal.sql.function.network;

import org.jspecify.annotations.NullMarked;
