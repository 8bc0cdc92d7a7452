void launch();

int main(int argc, char **) {
  if (argc > 1)
    launch();
}
