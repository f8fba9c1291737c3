/** The store of a cluster. Only this package talks to ZooKeeper, and it uses only ZooKeeper's oldest operations. */
@NullMarked
package dev.penstock.internal.meta.keeper;

import org.jspecify.annotations.NullMarked;
