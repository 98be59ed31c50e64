package lib.shapes;

public class Circle implements Shape {
    public int area() {
        return 3;
    }

    public int edge() {
        return 6;
    }
}
