cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

find_package(bitflock REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(consumer main.cpp)
target_compile_definitions(consumer PRIVATE EIGEN_DEFAULT_TO_ROW_MAJOR EIGEN_DEFAULT_DENSE_INDEX_TYPE=int
                                            EIGEN_INITIALIZE_MATRICES_BY_NAN)
target_link_libraries(consumer PRIVATE bitflock::bitflock Eigen3::Eigen)
