/** How a node reaches ZooKeeper. */
@NullMarked
package dev.penstock.spi.keeper;

import org.jspecify.annotations.NullMarked;
