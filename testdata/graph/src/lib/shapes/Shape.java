package lib.shapes;

public interface Shape {
    int area();

    int edge();
}
