from wallscan.cli import main

raise SystemExit(main())
