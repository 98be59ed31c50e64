package lib.shapes;

/** It is no shape, and still has the area of a square. */
public class Base {
    public int area() {
        return 4;
    }

    public static int sides() {
        return 4;
    }
}
